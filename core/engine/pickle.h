#pragma once

#include <cstdint>
#include <deque>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

namespace cebag::engine {

/// A Python pickle, read as data. Where Python would import and call something, this only notes
/// the name and the arguments.
class Pickle {
public:
    struct Value {
        enum class Kind { Other, Integer, Text, Sequence, Name, Call, Reference };

        Kind kind = Kind::Other;
        std::int64_t integer = 0;
        std::string text; ///< Of a Text; of a Name or a Call, as "collections.OrderedDict".
        /// Of a Sequence, or a Call's arguments, or the one value by which a Reference points
        /// outside the pickle.
        std::vector<const Value*> items;
        std::vector<const Value*> entries; ///< Of a dictionary: each key, then its value.
    };

    class Malformed : public std::runtime_error {
    public:
        using std::runtime_error::runtime_error;
    };

    /// Reads up to its end, and no further. Throws Malformed, with words that follow a file's name.
    explicit Pickle(std::istream& stream);
    Pickle(const Pickle&) = delete;
    Pickle& operator=(const Pickle&) = delete;

    const Value& root() const { return *stack_.back(); }
    /// Every Name, wherever it is.
    std::vector<std::string> names() const;

private:
    bool readValue(int code);
    bool readStructure(int code);
    std::string bytes(std::uint64_t count);
    std::uint64_t number(int count);
    std::string line();
    Value& push(Value value);
    Value& top();
    std::vector<const Value*> popFrom(std::size_t first);
    std::vector<const Value*> pop(std::size_t count);
    std::vector<const Value*> popToMark();

    std::istream* stream_;
    std::deque<Value> values_;
    std::vector<Value*> stack_;
    std::vector<std::size_t> marks_;
    std::vector<Value*> memo_;
    std::uint64_t spent_ = 0;
};

} // namespace cebag::engine
