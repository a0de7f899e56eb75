#include "core/domain/bytes.h"
#include "core/engine/pickle.h"
#include "core/engine/stored_tensor.h"

#include <c10/util/safe_numerics.h>
#include <caffe2/serialize/inline_container.h>

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <fstream>
#include <sstream>

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

using Value = Pickle::Value;
using Kind = Value::Kind;

constexpr std::string_view rebuildTensor = "torch._utils._rebuild_tensor_v2";
constexpr std::string_view rebuildParameter = "torch._utils._rebuild_parameter";
constexpr std::size_t pickleLimit = 64'000'000;

struct StorageType {
    const char* name;
    std::uint64_t size;
};

const std::map<std::string, StorageType>& storageTypes() {
    static const std::map<std::string, StorageType> types{
        {"torch.FloatStorage", {"F32", 4}},     {"torch.HalfStorage", {"F16", 2}},
        {"torch.BFloat16Storage", {"BF16", 2}}, {"torch.DoubleStorage", {"F64", 8}},
        {"torch.LongStorage", {"I64", 8}},      {"torch.IntStorage", {"I32", 4}},
        {"torch.ShortStorage", {"I16", 2}},     {"torch.CharStorage", {"I8", 1}},
        {"torch.ByteStorage", {"U8", 1}},       {"torch.BoolStorage", {"BOOL", 1}}};
    return types;
}

void require(bool holds, const char* otherwise = "has a damaged list of tensors") {
    if (!holds) {
        throw Pickle::Malformed(otherwise);
    }
}

const Value& item(const Value& list, std::size_t index, Kind kind) {
    require(index < list.items.size() && list.items[index]->kind == kind);
    return *list.items[index];
}

std::uint64_t count(const Value& list, std::size_t index) {
    // Small enough that no sum or product of two overflows unnoticed.
    const std::int64_t value = item(list, index, Kind::Integer).integer;
    require(value >= 0 && value < std::int64_t{1} << 48);
    return static_cast<std::uint64_t>(value);
}

/// A run of numbers in the file, of which tensors are views.
struct Storage {
    StorageType type{};
    std::uint64_t elements = 0;
    std::uint64_t offset = 0;
};

struct View {
    std::string storage;
    StoredTensor tensor; ///< Its offset is within the storage.
};

struct Contents {
    std::map<std::string, Storage> storages;
    std::map<std::string, View> views;

    void add(const std::string& name, const Value& call);
};

void Contents::add(const std::string& name, const Value& call) {
    const Value& id = item(item(call, 0, Kind::Reference), 0, Kind::Sequence);
    const auto type = storageTypes().find(item(id, 1, Kind::Name).text);
    require(type != storageTypes().end() && (id.items.size() < 6 || id.items[5]->items.empty()));
    View view{item(id, 2, Kind::Text).text, {.type = type->second.name}};
    const Storage& storage =
        storages.try_emplace(view.storage, Storage{type->second, count(id, 4)}).first->second;

    const Value& shape = item(call, 2, Kind::Sequence);
    const Value& strides = item(call, 3, Kind::Sequence);
    require(shape.items.size() <= 8 && storage.type.size == type->second.size);
    std::uint64_t last = 0;
    bool contiguous = true;
    for (std::size_t axis = shape.items.size(); axis-- > 0;) {
        const std::uint64_t size = count(shape, axis);
        const std::uint64_t stride = count(strides, axis);
        contiguous = contiguous && (size == 1 || stride == last + 1);
        std::uint64_t reach = 0;
        require(size > 0 && !c10::mul_overflows(size - 1, stride, &reach) &&
                reach < storage.elements);
        last += reach;
        view.tensor.shape.insert(view.tensor.shape.begin(), static_cast<std::int64_t>(size));
        view.tensor.strides.insert(view.tensor.strides.begin(), static_cast<std::int64_t>(stride));
    }
    require(count(call, 1) + last < storage.elements);
    view.tensor.offset = count(call, 1) * storage.type.size;
    view.tensor.bytes = (last + 1) * storage.type.size;
    if (contiguous) {
        view.tensor.strides.clear();
    }
    views[name] = std::move(view);
}

/// Entries that are not tensors, such as the 'config' in Microsoft's files, are passed over.
Contents contentsOf(const Pickle& pickle, const fs::path& file) {
    for (const std::string& name : pickle.names()) {
        if (name != rebuildTensor && name != rebuildParameter &&
            name != "collections.OrderedDict" && !storageTypes().contains(name)) {
            throw Error(std::format("{} holds more than weights: it would have Python run {}. "
                                    "Nothing was run.",
                                    file.string(), name.substr(0, 80)),
                        "Use a copy of the model as safetensors.");
        }
    }
    Contents contents;
    const std::vector<const Value*>& entries = pickle.root().entries;
    for (std::size_t i = 0; i < entries.size(); i += 2) {
        const Value* value = entries[i + 1];
        if (value->kind == Kind::Call && value->text == rebuildParameter) {
            value = &item(*value, 0, Kind::Call);
        }
        if (value->kind == Kind::Call && value->text == rebuildTensor) {
            contents.add(entries[i]->text, *value);
        }
    }
    return contents;
}

template <typename Number>
Number numberAt(std::istream& stream, std::uint64_t offset) {
    std::array<char, sizeof(Number)> bytes{};
    stream.seekg(static_cast<std::streamoff>(offset));
    require(stream.read(bytes.data(), bytes.size()).good(), "is truncated");
    return std::bit_cast<Number>(bytes);
}

Contents readZip(const fs::path& file) {
    // Where a member's header says how it is compressed.
    constexpr std::uint64_t methodField = 8;
    try {
        caffe2::serialize::PyTorchStreamReader zip(file.string());
        require(zip.getRecordSize("data.pkl") <= pickleLimit);
        const auto [data, size] = zip.getRecord("data.pkl");
        std::istringstream list(std::string(static_cast<const char*>(data.get()), size));
        Contents contents = contentsOf(Pickle(list), file);
        std::ifstream stream(file, std::ios::binary);
        for (auto& [key, storage] : contents.storages) {
            const std::string member = "data/" + key;
            require(zip.getRecordSize(member) == storage.elements * storage.type.size);
            require(numberAt<std::uint16_t>(stream,
                                            zip.getRecordHeaderOffset(member) + methodField) == 0,
                    "has been compressed since PyTorch wrote it");
            storage.offset = zip.getRecordOffset(member);
        }
        return contents;
    } catch (const c10::Error&) {
        throw Pickle::Malformed("is truncated, or is not a file of PyTorch weights");
    }
}

/// Three pickles about the file, one of the tensors, one of the storages' order, and the storages.
Contents readPlain(const fs::path& file) {
    std::ifstream stream(file, std::ios::binary);
    for (int skipped = 0; skipped < 3; ++skipped) {
        const Pickle preamble(stream);
    }
    Contents contents = contentsOf(Pickle(stream), file);
    const Pickle order(stream);
    require(order.root().items.size() == contents.storages.size());
    auto offset = static_cast<std::uint64_t>(stream.tellg());
    for (const Value* key : order.root().items) {
        const auto found = contents.storages.find(key->text);
        require(found != contents.storages.end() && found->second.offset == 0);
        Storage& storage = found->second;
        require(numberAt<std::uint64_t>(stream, offset) == storage.elements);
        storage.offset = offset + sizeof(std::uint64_t);
        offset = storage.offset + storage.elements * storage.type.size;
    }
    return contents;
}

} // namespace

StoredTensors listTorchFile(const fs::path& file) {
    try {
        const Contents contents = readFileStart(file, 2) == "PK" ? readZip(file) : readPlain(file);
        const std::uint64_t size = fs::file_size(file);
        StoredTensors tensors;
        for (const auto& [name, view] : contents.views) {
            StoredTensor& tensor = tensors[name] = view.tensor;
            tensor.file = file;
            tensor.offset += contents.storages.at(view.storage).offset;
            require(tensor.offset + tensor.bytes <= size, "is truncated");
        }
        return tensors;
    } catch (const Pickle::Malformed& fault) {
        throw damaged(file, fault.what());
    }
}

} // namespace cebag::engine
