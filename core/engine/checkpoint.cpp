#include "core/engine/checkpoint.h"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <format>
#include <utility>

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

constexpr const char* checkFiles = "Check that its config.json and its weights belong together.";
/// A tensor that must be converted or merged is read this many elements at a time.
constexpr std::int64_t stripElements = 1 << 22;

/// Most of a load is the first touch of new pages, above all in a virtual machine. Zeroing shares
/// that among the threads, where reading a file would leave it to one.
at::Tensor allocate(at::IntArrayRef shape, at::ScalarType type) {
    return at::empty(shape, type).fill_(0);
}

std::string describe(at::IntArrayRef shape) {
    return c10::Join(" x ", shape);
}

std::string renamed(std::string name, const std::vector<Rename>& renames) {
    for (const auto& [from, to] : renames) {
        if (name.starts_with(from)) {
            name.replace(0, from.size(), to);
        }
    }
    return name;
}

} // namespace

Checkpoint::Checkpoint(fs::path folder, OnLoadProgress onProgress, std::stop_token stop,
                       const std::vector<Rename>& renames)
    : folder_(std::move(folder)), onProgress_(std::move(onProgress)), stop_(std::move(stop)) {
    for (const auto& [name, stored] : listTensors(weightFilesOf(folder_))) {
        if (!remaining_.emplace(renamed(name, renames), Entry{name, stored}).second) {
            throw damaged(stored.file, std::format("has the tensor {} under two names", name));
        }
        totalBytes_ += stored.bytes;
    }
}

void Checkpoint::merge(const fs::path& adapter, const ModelSpec& spec) {
    const std::string embeddings = spec.text.prefix + "embed_tokens.weight";
    for (auto& [ownName, change] : readAdapter(adapter)) {
        const std::string name = renamed(ownName, spec.renames);
        // To PEFT a tied head is a module of its own, which may change while the table does not.
        if ((name == embeddings || name == spec.text.head) && spec.text.tied && has(embeddings)) {
            remaining_.try_emplace(spec.text.head, remaining_.at(embeddings));
        }
        const auto found = remaining_.find(name);
        if (found == remaining_.end() || !change.fits(found->second.stored.shape)) {
            throw Error(std::format("The adapter in {} changes the tensor {}, which the model in "
                                    "{} {}.",
                                    adapter.string(), ownName, folder_.string(),
                                    has(name) ? "has in another shape" : "lacks"),
                        "Give the model that the adapter was trained on. One that added tokens "
                        "must first be merged in PEFT.");
        }
        found->second.stored = change.replacement.value_or(found->second.stored);
        found->second.update = std::move(change.update);
    }
}

bool Checkpoint::isAdapted(const std::string& name) const {
    return has(name) && remaining_.at(name).update.has_value();
}

Checkpoint::Entry Checkpoint::claim(const std::string& name, at::IntArrayRef shape) {
    throwIfStopped(stop_);
    auto node = remaining_.extract(name);
    if (node.empty()) {
        throw Error(std::format("The model in {} lacks the tensor {}.", folder_.string(), name),
                    checkFiles);
    }
    Entry& entry = node.mapped();
    if (!shape.equals(entry.stored.shape)) {
        throw Error(std::format("In {}, the tensor {} is {}, but the configuration makes it {}.",
                                entry.stored.file.string(), entry.name,
                                describe(entry.stored.shape), describe(shape)),
                    checkFiles);
    }
    entry.type = entry.stored.checkedType(entry.name);
    return std::move(entry);
}

/// A matrix that is repacked is dropped at once, and its memory serves the next layer. Left to the
/// allocator, that memory would end up as holes between the weights.
at::Tensor Checkpoint::buffer(std::int64_t bytes) {
    at::Tensor& kept = buffers_[bytes];
    if (!kept.defined() || kept.storage().use_count() > 1) {
        kept = allocate({bytes}, at::kByte);
    }
    return kept.alias();
}

void Checkpoint::read(const Entry& entry, const at::Tensor& destination) {
    const std::int64_t rows = destination.size(0);
    if (entry.type == destination.scalar_type() && !entry.update) {
        entry.stored.readRows(0, destination);
    } else {
        const std::int64_t step = std::max<std::int64_t>(1, stripElements / destination[0].numel());
        for (std::int64_t first = 0; first < rows; first += step) {
            const at::Tensor target = destination.slice(0, first, first + step);
            const at::Tensor strip = at::empty(target.sizes(), entry.type);
            entry.stored.readRows(first, strip);
            target.copy_(entry.update ? entry.update->appliedTo(strip, first) : strip);
        }
    }
    takenBytes_ += entry.stored.bytes;
    if (onProgress_) {
        onProgress_(
            std::min(1.0, static_cast<double>(takenBytes_) / static_cast<double>(totalBytes_)));
    }
}

at::Tensor Checkpoint::take(const std::string& name, at::IntArrayRef shape,
                            std::optional<at::ScalarType> type) {
    const Entry entry = claim(name, shape);
    at::Tensor tensor = allocate(shape, type.value_or(entry.update ? at::kFloat : entry.type));
    read(entry, tensor);
    return tensor;
}

at::Tensor Checkpoint::takeStacked(const std::vector<Rows>& parts, std::int64_t columns,
                                   at::ScalarType type) {
    std::vector<Entry> entries;
    std::int64_t rows = 0;
    for (const Rows& part : parts) {
        entries.push_back(claim(part.name, {part.count, columns}));
        rows += part.count;
    }
    const auto elementSize = static_cast<std::int64_t>(c10::elementSize(type));
    at::Tensor stack = buffer(rows * columns * elementSize).view(type).view({rows, columns});
    std::int64_t first = 0;
    for (const Entry& entry : entries) {
        read(entry, stack.narrow(0, first, entry.stored.shape.front()));
        first += entry.stored.shape.front();
    }
    return stack;
}

void Checkpoint::requireAllTaken(const std::vector<std::string>& unused) const {
    for (const auto& left : remaining_) {
        const auto covers = [&](const std::string& part) {
            return left.first.find(part) != std::string::npos;
        };
        if (std::ranges::none_of(unused, covers)) {
            throw Error(std::format("{} holds the tensor {}, for which the model has no place.",
                                    left.second.stored.file.string(), left.second.name),
                        checkFiles);
        }
    }
}

} // namespace cebag::engine
