#pragma once

#include "core/imaging/region.h"
#include "core/inference/model.h"

/// Where in an image the evidence for an answer lies, found by hiding parts of it.
namespace cebag {

/// One image of a question, ready to be shown to a model with a part hidden. Use it on the model's
/// thread, and no longer than the model lives.
class Occlusion {
public:
    /// `image` is an index into `images`.
    Occlusion(Model& model, const Images& images, std::size_t image, Protocol protocol);

    struct Asked {
        std::string question;
        Evidence answer;
    };

    /// Each answer's very tokens, scored again with the region hidden, or with nothing hidden. The
    /// answers share one run of the vision tower, and a region that is blank already takes none.
    std::vector<Evidence> score(std::span<const Asked> answers, const std::optional<Region>& hidden,
                                const std::stop_token& stop);

private:
    Model* model_;
    Protocol protocol_;
    std::vector<Views> views_;
    std::size_t image_;
    Bitmap pixels_;
};

/// How far a log-probability is lower with a region hidden, in nats: that of one token, or the sum
/// of those that are scored. It is negative where the region counts against the answer.
double fallOf(const Evidence& whole, const Evidence& hidden, std::optional<std::size_t> token = {});

} // namespace cebag
