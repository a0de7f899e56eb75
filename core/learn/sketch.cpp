#include "core/learn/sketch.h"

#include "core/domain/states.h"
#include "core/learn/matrix_blob.h"

namespace cebag::learn {

namespace {

Vector vectorOf(const std::vector<float>& values) {
    return Vector::Map(values.data(), std::ssize(values));
}

Vector partOf(const States& states, const Part& part) {
    const auto pooled = [&](Pooling pooling) {
        return vectorOf(states.pooled(part.layer, pooling));
    };
    switch (part.kind) {
    case Part::Kind::First:
        return pooled(Pooling::First);
    case Part::Kind::Last:
        return pooled(Pooling::Last);
    case Part::Kind::Mean:
        return pooled(Pooling::Mean);
    case Part::Kind::FirstShift:
        return pooled(Pooling::First) - pooled(Pooling::FirstWithoutImage);
    case Part::Kind::MeanShift:
        return pooled(Pooling::Mean) - pooled(Pooling::MeanWithoutImage);
    case Part::Kind::Question:
        return pooled(Pooling::FirstWithoutImage);
    case Part::Kind::Image:
        break;
    }
    return vectorOf(states.image());
}

} // namespace

const States* statesOf(const Features& features) {
    return features.seen != nullptr ? features.seen->evidence.states.get() : nullptr;
}

Sketch::Sketch(Part part, Index size, Examples examples) : part_(part), size_(size) {
    // Sums are taken about one case, which keeps them small enough for single precision.
    const Eigen::ArrayXf origin = partOf(*statesOf(examples.front()), part);
    Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(origin.size());
    Eigen::ArrayXf squares = sums;
    for (const Features& example : examples) {
        const Eigen::ArrayXf values = partOf(*statesOf(example), part).array() - origin;
        sums += values;
        squares += values.square();
    }
    const auto count = static_cast<float>(examples.size());
    const Eigen::ArrayXf variances = squares / count - (sums / count).square();
    mean_ = origin + sums / count;
    // A number that hardly varies would be blown up until rounding decided it.
    const float least = std::max(1e-12F, 0.0025F * (variances + mean_.array().square()).mean());
    scale_ = (variances.max(least) * static_cast<float>(origin.size())).sqrt().inverse();
    chooseSlots();
}

void Sketch::chooseSlots() {
    signs_.resize(mean_.size());
    const std::uint64_t seed =
        scrambled(1 + 16 * part_.layer + static_cast<std::uint64_t>(part_.kind));
    for (Index i = 0; i < mean_.size(); ++i) {
        const std::uint64_t random = scrambled(seed + static_cast<std::uint64_t>(i));
        signs_[i] = random % 2 == 0 ? 1 : -1;
        slots_.push_back(static_cast<Index>(random / 2 % static_cast<std::uint64_t>(size_)));
    }
}

Vector Sketch::of(const Features& features) const {
    const States* states = statesOf(features);
    if (states == nullptr || part_.layer >= states->layers.size() ||
        std::cmp_not_equal(states->width, mean_.size())) {
        throw Error("It has no hidden states of the kind that was learnt from.",
                    "Run the benchmark anew, with the same model.");
    }
    const Vector values =
        (partOf(*states, part_) - mean_).cwiseProduct(scale_).cwiseProduct(signs_);
    Vector folded = Vector::Zero(size_);
    for (Index i = 0; const Index slot : slots_) {
        folded[slot] += values[i++];
    }
    return folded;
}

nlohmann::json Sketch::toJson() const {
    return {{"kind", part_.kind},
            {"layer", part_.layer},
            {"mean", blobOf(mean_)},
            {"scale", blobOf(scale_)}};
}

Sketch::Sketch(const nlohmann::json& json, Index size)
    : part_{json.at("kind"), json.at("layer")},
      size_(size),
      mean_(matrixIn(json.at("mean"), 1).transpose()),
      scale_(matrixIn(json.at("scale"), 1).transpose()) {
    require(part_.kind >= Part::Kind::First && part_.kind <= Part::Kind::Image &&
            mean_.size() == scale_.size());
    chooseSlots();
}

Vector rounded(const Vector& values) {
    return values.cast<Eigen::bfloat16>().eval().cast<float>();
}

Vector directionOf(const Vector& sum) {
    return rounded(sum.normalized());
}

} // namespace cebag::learn
