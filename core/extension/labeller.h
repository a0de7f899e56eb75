#pragma once

#include "core/domain/label.h"
#include "core/domain/model_format.h"
#include "core/domain/services.h"

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace cebag {

/// An answer to label. The labeller never sees the image or a score.
struct Answered {
    std::string id;
    std::string ownId; ///< What the user's own table calls the case, where that is known.
    int number = 0;    ///< Its place in the run, from 0.
    std::string question;
    std::vector<std::string> references; ///< Any one makes the answer right. May be empty.
    std::string answer;
    std::string passage; ///< The text that the answer should rest on; may be empty.
};

struct LabellerInfo {
    enum class Helper { None, Nli, Judge };

    std::string name;
    std::string summary; ///< One sentence.
    Helper helper = Helper::None;
    std::string judge; ///< The hub id of its usual judge, if it has one.
    std::string file;  ///< What file the user must give, as "a table of labels"; empty for none.
    int version = 1;   ///< Raised whenever it may label an answer differently.
    /// Replaces the turn format of a judge that has its tokens.
    std::optional<TurnFormat> turn;
};

/// Gives one label for each answer, in order. An answer that it cannot judge is left unlabelled.
using Grader =
    std::function<std::vector<Label>(std::span<const Answered>, Services&, const std::stop_token&)>;

class Labeller {
public:
    virtual ~Labeller() = default;

    virtual LabellerInfo info() const = 0;
    /// Reads and checks its file, if it takes one, before any model is loaded.
    virtual Grader grader(const std::filesystem::path& file) const = 0;
};

} // namespace cebag
