#pragma once

#include "core/domain/model_format.h"
#include "core/domain/model_spec.h"

#include <filesystem>
#include <string>
#include <vector>

namespace cebag {

/// All that is needed to run a checkpoint, apart from its weights and its tokenizer.
struct ModelDescription {
    ModelSpec network;
    ImageRecipe recipe;
    TurnFormat turn;
};

/// Reads the configuration files of the checkpoints that share an architecture.
class ModelFamily {
public:
    virtual ~ModelFamily() = default;

    virtual std::string name() const = 0;
    /// The values of `architectures` in config.json that it takes.
    virtual std::vector<std::string> architectures() const = 0;
    /// What must be said wherever one of its models is named; empty if nothing.
    virtual std::string caveat() const = 0;
    /// Whether its models take images. One that does not can be a judge, or answer from text.
    virtual bool sees() const { return true; }

    /// Needs only config.json, so that a download can be weighed before it starts.
    virtual ModelSpec networkOf(const std::filesystem::path& folder) const = 0;
    virtual ImageRecipe recipeOf(const std::filesystem::path& folder) const = 0;
    virtual TurnFormat turnFormatOf(const std::filesystem::path& folder) const = 0;

    ModelDescription describe(const std::filesystem::path& folder) const {
        return {networkOf(folder), recipeOf(folder), turnFormatOf(folder)};
    }
};

} // namespace cebag
