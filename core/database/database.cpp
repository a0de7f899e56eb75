#include "core/database/database.h"

#include <sqlite3.h>

#include <format>

namespace cebag {

bool Database::Row::isNull() const {
    return sqlite3_column_type(statement_, column_) == SQLITE_NULL;
}

std::int64_t Database::Row::integer() const {
    return sqlite3_column_int64(statement_, column_);
}

double Database::Row::real() const {
    return sqlite3_column_double(statement_, column_);
}

void Database::Row::read(std::string& target) const {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column_));
    target.assign(text, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column_)));
}

void Database::Row::read(Blob& target) const {
    const auto* bytes = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column_));
    target = {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column_))};
}

void Database::Close::operator()(sqlite3* connection) const {
    sqlite3_close(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const {
    sqlite3_finalize(statement);
}

Database::Database(std::filesystem::path path, bool create, Kind kind)
    : path_(std::move(path)), kind_(kind) {
    sqlite3* connection = nullptr;
    // Absolute, so that no name is taken for ":memory:" or a URI. A reader asks for writing too,
    // which it needs to undo what a crash left half done; on a protected file it just reads.
    const int status =
        sqlite3_open_v2(std::filesystem::absolute(path_).string().c_str(), &connection,
                        SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
    connection_.reset(connection);
    check(status);
    sqlite3_busy_timeout(connection, 60'000);
    // People send each other runs, so nothing in a file's schema is trusted.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                              SQLITE_DBCONFIG_ENABLE_TRIGGER}) {
        sqlite3_db_config(connection, feature, 0, nullptr);
    }
}

std::string Database::start(int bytes) const {
    // Through SQLite's own descriptor: closing another would drop this process's locks on the file.
    sqlite3_file* file = nullptr;
    check(sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_FILE_POINTER,
                               static_cast<void*>(&file)));
    std::string start(static_cast<std::size_t>(bytes), '\0');
    const int status = file->pMethods->xRead(file, start.data(), bytes, 0);
    check(status == SQLITE_IOERR_SHORT_READ ? SQLITE_OK : status);
    return start;
}

StoreError Database::damaged() const {
    return {std::format("The {} {} is damaged.", kind_.noun, path_.string()), kind_.remedy};
}

void Database::check(int status) const {
    const int primaryCode = status & 0xff;
    if (primaryCode == SQLITE_OK || primaryCode == SQLITE_DONE) {
        return;
    }
    const std::string name = path_.string();
    switch (primaryCode) {
    case SQLITE_FULL:
        throw StoreError(std::format("The disk that holds {} is full.", name),
                         "Free some space and run again: the work that was finished is kept.");
    case SQLITE_IOERR:
        throw StoreError(
            std::format("{} could not be read or written: {}.", name,
                        std::generic_category().message(sqlite3_system_errno(connection_.get()))),
            "Check the disk, its free space and your quota, and run again: the work that "
            "was finished is kept.");
    case SQLITE_BUSY:
        throw StoreError(std::format("Another program has kept {} locked for a minute.", name),
                         "Close that program and try again.");
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
        throw StoreError(std::format("{} cannot be opened or changed.", name),
                         "Check its name, its permissions and its folder's, and the free space.");
    default:
        throw damaged();
    }
}

void Database::script(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const char* sql) {
    auto& kept = statements_[sql];
    if (!kept) {
        sqlite3_stmt* statement = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
        kept.reset(statement);
    }
    sqlite3_clear_bindings(kept.get());
    return kept.get();
}

void Database::step(sqlite3_stmt* statement, const std::function<void(Row)>& onRow) const {
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> rewind(statement, sqlite3_reset);
    int status = sqlite3_step(statement);
    for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
        onRow(Row(statement));
    }
    check(status);
}

void Database::transact(const char* begin, const std::function<void()>& work) {
    run(begin);
    try {
        work();
        run("COMMIT");
    } catch (...) {
        // SQLite may have done so already, and if it cannot now, the next to open the file will.
        sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
        throw;
    }
}

void Database::bind(sqlite3_stmt* statement, int index, std::string_view value) const {
    check(sqlite3_bind_text64(statement, index, value.empty() ? "" : value.data(), value.size(),
                              SQLITE_STATIC, SQLITE_UTF8));
}

void Database::bind(sqlite3_stmt* statement, int index, Blob value) const {
    check(sqlite3_bind_blob64(statement, index, value.data(), value.size(), SQLITE_STATIC));
}

void Database::bind(sqlite3_stmt* statement, int index, double value) const {
    check(sqlite3_bind_double(statement, index, value));
}

void Database::bindInteger(sqlite3_stmt* statement, int index, std::int64_t value) const {
    check(sqlite3_bind_int64(statement, index, value));
}

} // namespace cebag
