#pragma once

#include "core/database/store_error.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace cebag {

/// An SQLite file. Values are always bound, never spliced into SQL, and every failure is a
/// StoreError that names the file. Use it from one thread at a time.
class Database {
public:
    /// One that has been read is valid until the next row.
    using Blob = std::span<const std::byte>;

    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

        /// Reads the next columns, in order. Null leaves a target as it was.
        template <typename... T>
        void into(T&... targets) {
            ((isNull() ? void() : read(targets), ++column_), ...);
        }

    private:
        bool isNull() const;
        std::int64_t integer() const;
        double real() const;
        void read(std::string& target) const;
        void read(Blob& target) const;
        template <std::integral T>
        void read(T& target) const {
            target = static_cast<T>(integer());
        }
        template <std::floating_point T>
        void read(T& target) const {
            target = static_cast<T>(real());
        }
        template <typename Number>
        void read(std::vector<Number>& target) const {
            Blob blob;
            read(blob);
            target.resize(blob.size() / sizeof(Number));
            std::ranges::copy(blob.first(target.size() * sizeof(Number)),
                              std::as_writable_bytes(std::span(target)).begin());
        }
        template <typename T>
        void read(std::optional<T>& target) const {
            read(target.emplace());
        }

        sqlite3_stmt* statement_;
        int column_ = 0;
    };

    /// What to say of a file that is damaged.
    struct Kind {
        const char* noun;
        const char* remedy;
    };
    static constexpr Kind ofRun{
        "run", "Copy it again from where it came from, or run it afresh under another name."};

    /// Reads nothing yet, so that start() can tell whose file it is before SQLite touches it.
    Database(std::filesystem::path path, bool create, Kind kind = ofRun);

    /// The file's first bytes, with zeros past its end.
    std::string start(int bytes) const;

    /// Any number of statements, with no values.
    void script(const std::string& sql);

    /// `sql` is a literal: its prepared form is kept under its address.
    template <typename... T>
    void forEach(const char* sql, const std::function<void(Row)>& onRow, const T&... values) {
        sqlite3_stmt* statement = prepared(sql);
        [[maybe_unused]] int index = 0; // NOLINT(misc-const-correctness): with values
        (bind(statement, ++index, values), ...);
        step(statement, onRow);
    }
    template <typename... T>
    void run(const char* sql, const T&... values) {
        forEach(sql, {}, values...);
    }

    /// All of `work` reaches the file, or none. `begin` is "BEGIN" or "BEGIN IMMEDIATE".
    void transact(const char* begin, const std::function<void()>& work);

    StoreError damaged() const;

private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };

    void check(int status) const;
    sqlite3_stmt* prepared(const char* sql);
    void step(sqlite3_stmt* statement, const std::function<void(Row)>& onRow) const;

    void bind(sqlite3_stmt* statement, int index, std::string_view value) const;
    void bind(sqlite3_stmt* statement, int index, Blob value) const;
    /// What is not a number becomes null.
    void bind(sqlite3_stmt* statement, int index, double value) const;
    void bindInteger(sqlite3_stmt* statement, int index, std::int64_t value) const;
    template <std::integral T>
    void bind(sqlite3_stmt* statement, int index, T value) const {
        bindInteger(statement, index, static_cast<std::int64_t>(value));
    }
    template <typename T>
    void bind(sqlite3_stmt* statement, int index, const std::optional<T>& value) const {
        if (value) {
            bind(statement, index, *value);
        }
    }

    std::filesystem::path path_;
    Kind kind_;
    std::unique_ptr<sqlite3, Close> connection_;
    std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

} // namespace cebag
