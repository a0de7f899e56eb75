#include "core/engine/pickle.h"

#include <format>

namespace cebag::engine {

namespace {

using Kind = Pickle::Value::Kind;

/// Counted in bytes read and items copied. The list of a model's tensors takes a few hundred
/// thousand.
constexpr std::uint64_t sizeLimit = 4'000'000;

/// The codes of protocols 2 to 5 that plain data needs, under Python's names.
enum Code {
    Mark = '(',
    Stop = '.',
    BinFloat = 'G',
    BinInt = 'J',
    BinInt1 = 'K',
    BinInt2 = 'M',
    None = 'N',
    BinPersId = 'Q',
    Reduce = 'R',
    BinString = 'T',
    ShortBinString = 'U',
    BinUnicode = 'X',
    EmptyList = ']',
    Append = 'a',
    Build = 'b',
    Global = 'c',
    Appends = 'e',
    BinGet = 'h',
    LongBinGet = 'j',
    BinPut = 'q',
    LongBinPut = 'r',
    SetItem = 's',
    Tuple = 't',
    SetItems = 'u',
    EmptyDict = '}',
    EmptyTuple = ')',
    Proto = 0x80,
    NewObj = 0x81,
    Tuple1 = 0x85,
    Tuple2 = 0x86,
    Tuple3 = 0x87,
    NewTrue = 0x88,
    NewFalse = 0x89,
    Long1 = 0x8A,
    ShortBinUnicode = 0x8C,
    StackGlobal = 0x93,
    Memoize = 0x94,
    Frame = 0x95,
};

void requireSound(bool holds) {
    if (!holds) {
        throw Pickle::Malformed("has a damaged list of tensors");
    }
}

void append(std::vector<const Pickle::Value*>& list,
            const std::vector<const Pickle::Value*>& more) {
    list.insert(list.end(), more.begin(), more.end());
}

} // namespace

Pickle::Pickle(std::istream& stream) : stream_(&stream) {
    if (number(1) != Proto) {
        throw Malformed("is not a file of PyTorch weights");
    }
    number(1);
    for (int code = 0; (code = static_cast<int>(number(1))) != Stop;) {
        if (!readValue(code) && !readStructure(code)) {
            throw Malformed(std::format("holds more than data, or is damaged (code {})", code));
        }
    }
    requireSound(stack_.size() == 1);
}

std::string Pickle::bytes(std::uint64_t count) {
    if (count > sizeLimit || spent_ + count > sizeLimit) {
        throw Malformed("has a list of tensors that is too long");
    }
    spent_ += count;
    std::string text(count, '\0');
    if (!stream_->read(text.data(), static_cast<std::streamsize>(count))) {
        throw Malformed("is truncated inside its list of tensors");
    }
    return text;
}

std::uint64_t Pickle::number(int count) {
    std::uint64_t value = 0;
    unsigned shift = 0;
    for (const char byte : bytes(static_cast<std::uint64_t>(count))) {
        // Only the file's magic number is longer, and its value is not used.
        value |= shift < 64 ? std::uint64_t{static_cast<unsigned char>(byte)} << shift : 0;
        shift += 8;
    }
    return value;
}

std::string Pickle::line() {
    std::string text;
    for (std::string letter; (letter = bytes(1)) != "\n";) {
        text += letter;
    }
    return text;
}

Pickle::Value& Pickle::push(Value value) {
    spent_ += value.text.size() + value.items.size();
    return *stack_.emplace_back(&values_.emplace_back(std::move(value)));
}

Pickle::Value& Pickle::top() {
    requireSound(!stack_.empty());
    return *stack_.back();
}

std::vector<const Pickle::Value*> Pickle::popFrom(std::size_t first) {
    requireSound(first <= stack_.size());
    const std::vector<const Value*> popped(stack_.begin() + static_cast<std::ptrdiff_t>(first),
                                           stack_.end());
    stack_.resize(first);
    return popped;
}

std::vector<const Pickle::Value*> Pickle::pop(std::size_t count) {
    requireSound(count <= stack_.size());
    return popFrom(stack_.size() - count);
}

std::vector<const Pickle::Value*> Pickle::popToMark() {
    requireSound(!marks_.empty());
    const std::size_t first = marks_.back();
    marks_.pop_back();
    return popFrom(first);
}

bool Pickle::readValue(int code) {
    const auto integer = [this](auto value) {
        push({Kind::Integer, static_cast<std::int64_t>(value)});
    };
    switch (code) {
    case BinInt1:
    case BinInt2:
        integer(number(code == BinInt1 ? 1 : 2));
        return true;
    case BinInt:
        integer(static_cast<std::int32_t>(number(4)));
        return true;
    case Long1:
        integer(number(static_cast<int>(number(1))));
        return true;
    case BinUnicode:
    case BinString:
    case ShortBinUnicode:
    case ShortBinString:
        push({.kind = Kind::Text,
              .text = bytes(number(code == BinUnicode || code == BinString ? 4 : 1))});
        return true;
    case Global: {
        const std::string module = line();
        push({.kind = Kind::Name, .text = module + '.' + line()});
        return true;
    }
    case BinFloat:
        number(8);
        [[fallthrough]];
    case None:
    case NewTrue:
    case NewFalse:
    case EmptyDict:
        push({});
        return true;
    case EmptyList:
    case EmptyTuple:
        push({Kind::Sequence});
        return true;
    case BinGet:
    case LongBinGet: {
        const std::uint64_t index = number(code == BinGet ? 1 : 4);
        requireSound(index < memo_.size() && memo_[index] != nullptr);
        stack_.push_back(memo_[index]);
        return true;
    }
    default:
        return false;
    }
}

bool Pickle::readStructure(int code) {
    switch (code) {
    case Frame:
        number(8);
        return true;
    case Mark:
        marks_.push_back(stack_.size());
        return true;
    case BinPut:
    case LongBinPut:
    case Memoize: {
        const std::uint64_t index = code == Memoize ? memo_.size() : number(code == BinPut ? 1 : 4);
        requireSound(index <= memo_.size() + 1); // Python 2 counts from 1.
        memo_.resize(std::max<std::size_t>(memo_.size(), index + 1));
        memo_[index] = &top();
        return true;
    }
    case Tuple:
    case Tuple1:
    case Tuple2:
    case Tuple3:
        push({.kind = Kind::Sequence,
              .items =
                  code == Tuple ? popToMark() : pop(static_cast<std::size_t>(code - Tuple1) + 1)});
        return true;
    case Append:
    case Appends: {
        const auto items = code == Append ? pop(1) : popToMark();
        append(top().items, items);
        return true;
    }
    case SetItem:
    case SetItems: {
        const auto entries = code == SetItem ? pop(2) : popToMark();
        requireSound(entries.size() % 2 == 0);
        append(top().entries, entries);
        return true;
    }
    case StackGlobal: {
        const auto parts = pop(2);
        push({.kind = Kind::Name, .text = parts[0]->text + '.' + parts[1]->text});
        return true;
    }
    case Reduce:
    case NewObj: {
        const auto parts = pop(2);
        requireSound(parts[0]->kind == Kind::Name);
        push({.kind = Kind::Call, .text = parts[0]->text, .items = parts[1]->items});
        return true;
    }
    case BinPersId:
        push({.kind = Kind::Reference, .items = pop(1)});
        return true;
    case Build:
        pop(1);
        return true;
    default:
        return false;
    }
}

std::vector<std::string> Pickle::names() const {
    std::vector<std::string> all;
    for (const Value& value : values_) {
        if (value.kind == Kind::Name) {
            all.push_back(value.text);
        }
    }
    return all;
}

} // namespace cebag::engine
