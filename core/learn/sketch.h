#pragma once

#include "core/learn/matrix.h"
#include "core/learn/stack.h"

#include <nlohmann/json_fwd.hpp>

namespace cebag::learn {

/// One vector of a case's hidden states.
struct Part {
    /// A shift is what the image changed. The order is stored, so it never changes.
    enum class Kind { First, Last, Mean, FirstShift, MeanShift, Question, Image };

    Kind kind = Kind::First;
    std::size_t layer = 0; ///< An index into States::layers.
};

/// Null if it has none.
const States* statesOf(const Features& features);

/// Standardises one part as the training cases have it, and folds it into fewer numbers with
/// random signs. That keeps distances and angles nearly as they were, in any direction.
class Sketch {
public:
    /// The examples must all have states of one shape.
    Sketch(Part part, Index size, Examples examples);

    /// Of length about 1 for a usual case. Throws an Error if it lacks states of that shape.
    Vector of(const Features& features) const;

    nlohmann::json toJson() const;
    Sketch(const nlohmann::json& json, Index size);

private:
    void chooseSlots();

    Part part_;
    Index size_;
    Vector mean_;
    Vector scale_;
    std::vector<Index> slots_;
    Vector signs_;
};

/// Of unit length, and as precise as a stored model keeps it.
Vector directionOf(const Vector& sum);
Vector rounded(const Vector& values);

} // namespace cebag::learn
