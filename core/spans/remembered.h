#pragma once

#include "core/database/database.h"
#include "core/domain/services.h"

namespace cebag::spans {

/// Keeps on disk what the NLI and language models have said, under hashes of their inputs, so that
/// work which takes hours can be stopped and taken up again. A failure is not kept.
class Remembered : public Services {
public:
    /// All that decides each model's numbers.
    struct Fingerprints {
        std::string nli;
        std::string reader;
    };

    /// `load` is called only when something is not known.
    Remembered(const std::filesystem::path& file, Fingerprints fingerprints,
               std::function<Services&()> load);

    std::vector<Result<Entailment>> entail(std::span<const TextPair> pairs,
                                           const std::stop_token& stop) override;
    std::vector<Result<Surprises>> read(std::span<const Continuation> texts,
                                        const std::stop_token& stop) override;
    std::vector<Result<Reply>> chat(std::span<const Chat> chats,
                                    const std::stop_token& stop) override {
        return load_().chat(chats, stop);
    }
    std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                         const std::stop_token& stop) override {
        return load_().embed(texts, stop);
    }

private:
    template <typename Output, typename Input, typename Ask>
    std::vector<Result<Output>> recall(std::span<const Input> inputs, const Ask& ask);

    Database database_;
    Fingerprints fingerprints_;
    std::function<Services&()> load_;
};

} // namespace cebag::spans
