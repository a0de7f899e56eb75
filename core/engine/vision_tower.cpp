#include "core/engine/vision_tower.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <format>

namespace cebag::engine {

namespace {

/// The patch embedding is a convolution whose stride is its size, so it is a matrix product.
Linear readPatchEmbedding(const VisionSpec& spec, const LayerReader& reader) {
    const at::Tensor kernel = reader.tensor("embeddings.patch_embedding.weight",
                                            {spec.width, 3, spec.patchSize, spec.patchSize});
    return {{kernel.permute({0, 2, 3, 1}).flatten(1),
             spec.patchBias ? reader.tensor("embeddings.patch_embedding.bias", {spec.width})
                            : at::Tensor()},
            reader.placement()};
}

/// [side x side, features] to [blocks, block x block, features].
at::Tensor inBlocks(const at::Tensor& grid, std::int64_t side, std::int64_t block) {
    const std::int64_t across = side / block;
    return grid.reshape({across, block, across, block, -1})
        .transpose(1, 2)
        .reshape({across * across, block * block, -1});
}

void requireDivides(std::int64_t part, std::int64_t whole, const char* what) {
    if (whole % part != 0) {
        throw Error(std::format("The model's configuration is inconsistent: {} ({}) does not "
                                "divide {}.",
                                what, part, whole),
                    "Check its config.json.");
    }
}

} // namespace

VisionTower::VisionTower(const VisionSpec& spec, std::int64_t textWidth, const LayerReader& model)
    : spec_(spec),
      placement_(model.placement()),
      patches_(readPatchEmbedding(spec, model.under(spec.prefix))) {
    requireDivides(spec.heads, spec.width, "the number of vision heads");
    const LayerReader tower = model.under(spec.prefix);
    const std::int64_t width = spec.width;
    const std::int64_t side = spec.imageSize / spec.patchSize;

    if (spec.classToken) {
        classToken_ =
            tower.tensor("embeddings.class_embedding", {width}).to(at::kFloat).unsqueeze(0);
    }
    positions_ = tower
                     .tensor("embeddings.position_embedding.weight",
                             {side * side + (spec.classToken ? 1 : 0), width})
                     .to(at::kFloat);
    if (!spec.firstNorm.empty()) {
        firstNorm_ = tower.layerNorm(spec.firstNorm, width, spec.normEpsilon);
    }
    for (int index = 0; index < spec.layers; ++index) {
        const LayerReader layer = tower.under(std::format("encoder.layers.{}.", index));
        const LayerReader attention = layer.under("self_attn.");
        blocks_.push_back(
            {layer.layerNorm("layer_norm1", width, spec.normEpsilon),
             attention.linear({{"q_proj", width}, {"k_proj", width}, {"v_proj", width}}, width,
                              true),
             attention.linear({{"out_proj", width}}, width, true),
             layer.layerNorm("layer_norm2", width, spec.normEpsilon),
             layer.linear({{"mlp.fc1", spec.feedForward}}, width, true, spec.activation),
             layer.linear({{"mlp.fc2", width}}, spec.feedForward, true)});
    }
    if (!spec.finalNorm.empty()) {
        finalNorm_ = tower.layerNorm(spec.finalNorm, width, spec.normEpsilon);
    }
    readProjector(textWidth, model);
}

void VisionTower::readProjector(std::int64_t textWidth, const LayerReader& model) {
    std::int64_t side = spec_.imageSize / spec_.patchSize;
    std::int64_t width = spec_.width;
    for (const projector::Step& step : spec_.projector) {
        if (const auto* shuffle = std::get_if<projector::Shuffle>(&step)) {
            const std::int64_t block = shuffle->block;
            requireDivides(block, side, "the projector's block");
            projector_.emplace_back(
                [=](const at::Tensor& grid) { return inBlocks(grid, side, block).flatten(1); });
            side /= block;
            width *= block * block;
        } else if (const auto* average = std::get_if<projector::Average>(&step)) {
            const std::int64_t block = average->block;
            requireDivides(block, side, "the projector's block");
            projector_.emplace_back(
                [=](const at::Tensor& grid) { return inBlocks(grid, side, block).mean(1); });
            side /= block;
        } else if (const auto* norm = std::get_if<projector::RmsNorm>(&step)) {
            projector_.emplace_back(
                [kernels = &kernelsFor(placement_),
                 weights = model.rmsNorm(norm->weight, width, norm->epsilon, norm->offset)](
                    const at::Tensor& rows) {
                    return kernels->normalise(rows.contiguous(), weights, at::kFloat);
                });
        } else {
            const auto& project = std::get<projector::Project>(step);
            const auto linear = std::make_shared<const Linear>(
                Weights{project.transposed ? model.tensor(project.weight, {width, textWidth}).t()
                                           : model.tensor(project.weight, {textWidth, width}),
                        project.bias.empty() ? at::Tensor()
                                             : model.tensor(project.bias, {textWidth}),
                        project.activation},
                placement_);
            projector_.emplace_back([linear](const at::Tensor& rows) { return (*linear)(rows); });
            width = textWidth;
        }
    }
    tokensPerView_ = side * side;
}

at::Tensor VisionTower::embed(const Bitmap& view) const {
    if (view.width != spec_.imageSize || view.height != spec_.imageSize) {
        throw Error(std::format("The model's image settings give a view of {} x {} pixels, but its "
                                "vision tower takes {} x {}.",
                                view.width, view.height, spec_.imageSize, spec_.imageSize),
                    "Check that its preprocessor_config.json and config.json belong together.");
    }
    const auto perChannel = [this](const std::array<float, 3>& values) {
        return at::tensor(at::ArrayRef(values)).to(placement_.device);
    };
    // What is left after the last whole patch is not seen: 6 pixels of 384 with patches of 14.
    const std::int64_t covered = spec_.imageSize - spec_.imageSize % spec_.patchSize;
    // A grey view becomes three equal channels by broadcasting.
    const at::Tensor pixels = at::tensor(at::ArrayRef(view.pixels))
                                  .to(placement_.device, at::kFloat)
                                  .view({view.height, view.width, view.channels})
                                  .narrow(0, 0, covered)
                                  .narrow(1, 0, covered)
                                  .div_(255)
                                  .sub(perChannel(spec_.mean))
                                  .div_(perChannel(spec_.deviation));
    at::Tensor rows = patches_(inBlocks(pixels, covered, spec_.patchSize).flatten(1));
    if (classToken_.defined()) {
        rows = at::cat({classToken_, rows});
    }
    rows.add_(positions_);
    return firstNorm_ ? kernelsFor(placement_).normalise(rows, *firstNorm_, at::kFloat) : rows;
}

at::Tensor VisionTower::encode(const Bitmap& view, const std::stop_token& stop) const {
    const Kernels& kernels = kernelsFor(placement_);
    at::Tensor rows = embed(view);
    for (const Block& block : blocks_) {
        throwIfStopped(stop);
        const at::Tensor queryKeyValue = block.queryKeyValue(
            kernels.normalise(rows, block.attentionNorm, placement_.type), placement_.type);
        block.attentionOut.addTo(
            rows, kernels.fullAttention(queryKeyValue.view({rows.size(0), 3, spec_.heads, -1})));
        block.down.addTo(rows,
                         block.up(kernels.normalise(rows, block.feedForwardNorm, placement_.type),
                                  placement_.type));
    }
    if (finalNorm_) {
        rows = kernels.normalise(rows, *finalNorm_, at::kFloat);
    }
    if (classToken_.defined()) {
        rows = rows.slice(0, 1);
    }
    for (const auto& step : projector_) {
        rows = step(rows);
    }
    return rows;
}

} // namespace cebag::engine
