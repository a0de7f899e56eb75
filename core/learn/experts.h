#pragma once

#include "core/learn/stack.h"

#include <nlohmann/json_fwd.hpp>

/// Each expert judges a case by the training cases that are like it in some respect: in wording,
/// in image, or in the model's hidden states. A higher opinion is more suspect.
namespace cebag::learn {

/// Time grows with the cube of the cases, and a stored model in proportion.
inline constexpr std::size_t mostExamples = 2400;

/// Puts groups in an order that looks random, and is always the same.
std::uint64_t shuffleKeyOf(std::uint32_t group);

/// Group by group in that order, up to mostExamples cases.
std::vector<LearntDetector::Example> fewEnough(Examples examples);

/// Whether they all have hidden states, of one shape.
bool haveStates(Examples examples);

/// `examples` are what fewEnough() gave.
std::shared_ptr<const Experts> expertsOn(Examples examples, Sources sources);

std::vector<std::string> titlesOf(const Experts& experts);
/// How many of the first are fitted to the labels. The others read references.
std::size_t fittedIn(const Experts& experts);

/// Of a case that they were fitted to, they give what they made of it without its group.
std::vector<double> opinionsOf(const Experts& experts, const Features& features);
/// The same for an example by its place.
std::vector<double> heldOutOpinionsOf(const Experts& experts, std::size_t example);

nlohmann::json jsonOf(const Experts& experts);
/// Throws if it is not what jsonOf() gives of experts on Sources::Both.
std::shared_ptr<const Experts> expertsIn(const nlohmann::json& json);

} // namespace cebag::learn
