#include "core/library/index.h"

#include "core/database/database.h"
#include "core/digest/digest.h"
#include "core/documents/document.h"
#include "core/library/passages.h"
#include "core/text/unicode.h"

#include <QFileInfo>
#include <QLockFile>

#include <algorithm>
#include <format>

namespace cebag {

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Part of the index's name, so a change in how files are read or cut makes a new one.
constexpr int indexVersion = 1;
constexpr std::size_t embeddedTogether = 128;

/// A passage's vector is kept under its text's hash, so it outlasts an edit elsewhere in its file
/// and a change of the file's name.
constexpr const char* schema = R"(
CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, stamp TEXT, omission TEXT);
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, hash TEXT UNIQUE, numbers BLOB);
CREATE TABLE IF NOT EXISTS passages (file TEXT, place TEXT, title TEXT, text TEXT, vector INTEGER);
CREATE INDEX IF NOT EXISTS passages_of_file ON passages (file);)";

std::string hashOfText(std::string_view text) {
    Digest digest;
    digest.add(text);
    return digest.finish().substr(0, 32);
}

/// Another program may be at the same index, as the shards of a run are.
std::unique_ptr<QLockFile> awaitLock(const fs::path& index, const std::stop_token& stop) {
    auto lock = std::make_unique<QLockFile>(QFileInfo(index).filePath() + ".lock");
    lock->setStaleLockTime(200ms); // As for a run, age alone never breaks it.
    while (!lock->tryLock(200ms)) {
        throwIfStopped(stop);
        if (lock->error() != QLockFile::LockFailedError) {
            throw StoreError(std::format("Nothing can be written beside {}.", index.string()),
                             "Check the folder's permissions, and whether its disk is full.");
        }
    }
    return lock;
}

class Index {
public:
    Index(const fs::path& path, fs::path root, const IndexOptions& options)
        : database_(path, true, {"index", "Delete it, and it is made again."}),
          root_(std::move(root)),
          options_(&options) {
        database_.script(schema);
        stamp_.add(path.string());
    }

    std::shared_ptr<const Library> open() && {
        readFiles();
        library_.stamp = stamp_.finish();
        if (options_->earlier && options_->earlier->stamp == library_.stamp && !edited_) {
            return options_->earlier;
        }
        embedPassages();
        database_.transact("BEGIN", [&] { load(); });
        return std::make_shared<const Library>(std::move(library_));
    }

private:
    std::string nameOf(const fs::path& path) const {
        return (path == root_ ? path.filename() : path.lexically_relative(root_)).generic_string();
    }

    void report(const IndexProgress& progress) const {
        throwIfStopped(options_->stop);
        if (options_->onProgress) {
            options_->onProgress(progress);
        }
    }

    void forget(const std::string& name) {
        database_.run("DELETE FROM files WHERE name = ?", name);
        database_.run("DELETE FROM passages WHERE file = ?", name);
    }

    void readFiles() {
        std::map<std::string, std::string> stamps;
        database_.forEach("SELECT name, stamp FROM files", [&](Database::Row row) {
            std::string name;
            row.into(name);
            row.into(stamps[name]);
        });
        std::vector<File> changed;
        forEachFile(
            root_,
            [&](const File& file) {
                const std::string name = nameOf(file.path());
                if (file.path() != root_ && ('/' + name).find("/.") != std::string::npos) {
                    return;
                }
                const std::string stamp = file.image()->stamp;
                stamp_.add(std::format("{}\n{}\n", name, stamp));
                const auto known = stamps.extract(name);
                if (!known || known.mapped().empty() || known.mapped() != stamp) {
                    changed.push_back(file);
                }
            },
            [&](const fs::path&, const Error& error) { library_.skipped.push_back(error); },
            options_->stop);
        for (std::size_t next = 0; next < changed.size() || !stamps.empty();) {
            // A commit waits for the disk, so small files share one.
            database_.transact("BEGIN IMMEDIATE", [&] {
                for (const auto& gone : std::exchange(stamps, {})) {
                    forget(gone.first);
                    edited_ = true;
                }
                const auto until = std::chrono::steady_clock::now() + 2s;
                while (next < changed.size() && std::chrono::steady_clock::now() < until) {
                    report({next, changed.size()});
                    store(changed[next++]);
                }
            });
        }
    }

    void store(const File& file) {
        const std::string name = nameOf(file.path());
        // Before reading, so that a change meanwhile is noticed next time.
        const std::string stamp = file.image()->stamp;
        const Result<Document> document =
            attempt([&] { return readDocument(file, options_->stop); });
        throwIfStopped(options_->stop);
        forget(name);
        if (!document.ok()) {
            // The disk may have been at fault, so it is not recorded, and is tried every time.
            library_.skipped.push_back(document.error());
            return;
        }
        ++library_.filesRead;
        edited_ = true;
        database_.run("INSERT INTO files VALUES (?, ?, ?)", name, stamp, document.value().omission);
        for (const Section& section : document.value().sections) {
            throwIfStopped(options_->stop);
            const std::string title(startOf(section.title, 200));
            for (const std::string& text : passagesIn(section.text)) {
                const std::string hash = hashOfText(retrievedBy(titled(title, text)));
                database_.run("INSERT OR IGNORE INTO vectors (hash) VALUES (?)", hash);
                database_.run("INSERT INTO passages SELECT ?, ?, ?, ?, id FROM vectors "
                              "WHERE hash = ?",
                              name, section.place, title, text, hash);
            }
        }
    }

    void embedPassages() {
        database_.forEach("SELECT count(*) FROM passages",
                          [&](Database::Row row) { row.into(count_); });
        if (count_ > passageLimit) {
            throw Error(std::format("The library {} has over a million passages.", root_.string()),
                        "Choose a part of it.");
        }
        if (edited_) {
            database_.run("DELETE FROM vectors WHERE id NOT IN (SELECT vector FROM passages)");
        }
        std::vector<std::int64_t> ids;
        std::vector<std::string> texts;
        database_.forEach("SELECT id, title, text FROM passages JOIN vectors ON id = vector "
                          "WHERE numbers IS NULL GROUP BY id",
                          [&](Database::Row row) {
                              std::string title;
                              std::string text;
                              row.into(ids.emplace_back(), title, text);
                              texts.push_back(retrievedBy(titled(title, text)));
                          });
        for (std::size_t first = 0; first < ids.size(); first += embeddedTogether) {
            report({first, ids.size(), true});
            const auto batch =
                std::span(texts).subspan(first, std::min(embeddedTogether, ids.size() - first));
            const std::vector<Result<Embedding>> vectors =
                options_->embedder().embed(batch, options_->stop);
            database_.transact("BEGIN IMMEDIATE", [&] {
                for (std::size_t i = 0; i < vectors.size(); ++i) {
                    database_.run("UPDATE vectors SET numbers = ? WHERE id = ?",
                                  std::as_bytes(std::span(vectors[i].value())), ids[first + i]);
                }
            });
        }
    }

    void load() {
        database_.forEach("SELECT name, omission FROM files ORDER BY name", [&](Database::Row row) {
            std::string name;
            std::string omission;
            row.into(name, omission);
            ++library_.files;
            if (!omission.empty()) {
                library_.skipped.emplace_back(std::format("{} is read in part. {}", name, omission),
                                              "The rest of it is used.");
            }
        });
        Digest digest;
        std::vector<float>& vectors = library_.vectors;
        Embedding numbers;
        library_.passages.reserve(count_);
        database_.forEach(
            "SELECT file, place, title, text, numbers FROM passages JOIN vectors ON id = vector "
            "ORDER BY file, passages.rowid",
            [&](Database::Row row) {
                Library::Passage& passage = library_.passages.emplace_back();
                std::string place;
                row.into(passage.source, place, passage.title, passage.text, numbers);
                passage.source += place.empty() ? "" : ", " + place;
                for (const std::string* part : {&passage.source, &passage.title, &passage.text}) {
                    digest.add(std::span(part->c_str(), part->size() + 1));
                }
                vectors.reserve(count_ * numbers.size());
                vectors.insert(vectors.end(), numbers.begin(), numbers.end());
                if (numbers.empty() ||
                    vectors.size() != numbers.size() * library_.passages.size()) {
                    throw database_.damaged();
                }
            });
        library_.digest = digest.finish();
    }

    Database database_;
    fs::path root_;
    const IndexOptions* options_;
    Library library_;
    Digest stamp_;
    std::size_t count_ = 0;
    bool edited_ = false;
};

} // namespace

std::string IndexProgress::describe() const {
    return std::format("{} {} of {}", embedding ? "Indexing passage" : "Reading file", done + 1,
                       total);
}

std::shared_ptr<const Library> openLibrary(const fs::path& root, const IndexOptions& options) {
    std::error_code absent;
    const fs::path real = fs::canonical(root, absent);
    if (absent) {
        throw Error(std::format("There is no library {}.", root.string()),
                    "Give a folder of PDF, Markdown, text or JSONL files, or one such file.");
    }
    const fs::path path =
        options.folder /
        std::format("library-{}.sqlite", hashOfText(std::format("{}\n{}\n{}", indexVersion,
                                                                options.weights, real.string())));
    const std::unique_ptr<QLockFile> lock = awaitLock(path, options.stop);
    return Index(path, real, options).open();
}

} // namespace cebag
