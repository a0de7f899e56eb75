#pragma once

#include "core/domain/case.h"
#include "core/domain/run.h"
#include "core/engine/engine.h"
#include "core/experiment/workshop.h"
#include "core/imaging/image.h"

#include <map>
#include <string>
#include <vector>

/// Which cases go through a model together. The shape of a batch changes the numbers, so this is
/// fixed before anything runs, by the cases alone and whatever their order.
namespace cebag {

struct BlockSize {
    std::size_t cases = 32;
    std::size_t images = 6;
};

/// A block ends with its longest answer going on alone, so a larger one wastes less. It is also
/// what an interruption loses, so only a fast model gets one.
BlockSize largestBlockFor(const ModelSpec& model, const engine::Options& options);

/// No larger than leaves a run several blocks, to show its progress and to share among shards.
BlockSize blockSizeFor(std::size_t cases, std::size_t images, BlockSize largest);

struct Plan {
    std::vector<Trial> trials;
    std::string groupedBy;
    std::string digest;                    ///< Of all the cases, with their pixels.
    std::map<std::string, Sources> images; ///< By the trial's id.
    OwnIds ownIds;
    Passages passages;
};

/// Decodes every image, to name it by its pixels, and records where it is in the private index. A
/// case whose image cannot be read has failed from the start.
Plan planOf(const Dataset& dataset, const Workshop& workshop, BlockSize largest = {});

/// Sets each trial's block, keeping those on one image together.
void assignBlocks(std::vector<Trial>& trials, BlockSize largest = {});

/// The image's part of Trial::look.
std::string lookOf(const Image& image);

/// Equal for trials with the same images and chosen windows, or else the same passage.
std::string shownIn(const Trial& trial);

/// Of parts in any order.
std::string digestOfSet(std::vector<std::string> parts);

/// The trial's images, from the private index. Empty if one is not on this machine.
Sources findImages(const Trial& trial, const std::function<Source(const std::string&)>& findById);
/// The same, but then it throws an Error.
Sources requireImages(const Trial& trial,
                      const std::function<Source(const std::string&)>& findById);

} // namespace cebag
