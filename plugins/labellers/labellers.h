#pragma once

#include "core/extension/labeller.h"

#include <memory>

namespace cebag::labellers {

/// Rules alone: whole words, with negation, side, numbers and units deciding.
std::shared_ptr<const Labeller> match();
/// An NLI model alone.
std::shared_ptr<const Labeller> nli();
/// `auto`: the rules, and an NLI model for what they leave open.
std::shared_ptr<const Labeller> automatic();
/// Asks a chat model.
std::shared_ptr<const Labeller> judge();
/// `judge_words`: the same, and then has it quote what is wrong.
std::shared_ptr<const Labeller> judgeOfWords();
/// The paper's labeller. Its file holds GREEN's prompt.
std::shared_ptr<const Labeller> green();

} // namespace cebag::labellers
