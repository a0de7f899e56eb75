#pragma once

#include "core/domain/decoding.h"
#include "core/extension/registry.h"
#include "core/training/trained.h"

/// Ways of decoding that try to avoid a wrong token. All are greedy.
namespace cebag {

/// ReWEIGH (Jeong, Choi and Yu) learns how much evidence an image usually gives for each token.
class ReweighCalibration {
public:
    explicit ReweighCalibration(std::size_t modelLayers);

    /// Decodes as the plain model does, and notes each candidate's evidence. This must outlive it.
    std::shared_ptr<const Guide> guide();
    /// Throws an Error if no token was a candidate often enough.
    Learnt finish() const;

private:
    std::size_t layer_;
    std::map<TokenId, std::vector<float>> evidence_;
};

/// Whether it is ReWEIGH's calibration or a streaming detector.
bool guides(const Trained& trained);

/// "ReWEIGH", or its detector's title.
std::string titleOf(const Trained& trained, const Registry& registry);

/// ReWEIGH takes from the logit of a likely token that this image gives less evidence for than is
/// usual. A streaming detector takes back a token that it doubts, and tries the next two likeliest;
/// if it doubts them too, the first stands. Throws an Error for any other detector.
std::shared_ptr<const Guide> guideOf(const std::shared_ptr<const Trained>& trained,
                                     const Registry& registry);

} // namespace cebag
