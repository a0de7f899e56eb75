#pragma once

#include "app/cli/command.h"
#include "core/inference/model.h"

namespace cebag::cli {

/// The options of every subcommand that runs a model.
class ModelOptions {
public:
    /// They point into this object.
    std::vector<Option> options();

    /// Only those that say where models run, for a subcommand with no answering model.
    std::vector<Option> engineOptions();

    /// With any adapter, as locateModel() takes it.
    std::string model() const;
    bool download() const { return download_; }
    engine::Options engine() const;
    Protocol protocol() const;
    /// This or a helper model, after fetching it if that was asked for. One that `runsHere` is
    /// not fetched unless it fits in memory.
    ModelSource find(const std::string& model, const Registry& registry,
                     bool runsHere = true) const;
    /// `check` may refuse the model before its weights are read.
    std::unique_ptr<Model> load(const Registry& registry,
                                const std::function<void(const ModelSource&)>& check) const;

private:
    std::string model_;
    std::string adapter_;
    bool download_ = false;
    std::string precision_ = "auto";
    std::string device_ = "auto";
    Option::Count threads_;
    Option::Count maxNewTokens_;
    std::string protocol_ = "default";
    std::optional<std::string> system_;
    std::optional<std::string> instruction_;
    bool tiles_ = false;
    std::string ct_ = "auto";
};

/// Downloads a model, with its progress on stderr.
ModelSource pull(const std::string& id, const Registry& registry,
                 const std::optional<engine::Options>& toRunWith = {});

} // namespace cebag::cli
