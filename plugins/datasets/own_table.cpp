#include "plugins/datasets/columns.h"
#include "plugins/datasets/names.h"
#include "plugins/datasets/own_rows.h"
#include "plugins/datasets/readers.h"
#include "plugins/datasets/shards.h"

#include <algorithm>
#include <format>

namespace cebag::datasets {

namespace fs = std::filesystem;

namespace {

/// An export may have a sidecar for each of thousands of images.
constexpr std::size_t mostTablesLookedAt = 32;

bool holdsQuestions(const Entry& file, const DatasetOptions& options) {
    TableOptions glance = tableOptions(options);
    glance.glance = true;
    const auto tables = attempt([&] { return readTables(file.file(), glance); });
    throwIfStopped(options.stop);
    return tables.ok() && std::ranges::any_of(tables.value(), [&](const Table& table) {
               return hasQuestions(table, options);
           });
}

/// The tables at the top of the folder, in which the first shard stands for them all.
Entries candidatesAt(const Place& place, const std::vector<Shard>& shards) {
    Entries tables = tablesIn(place.folder());
    std::erase_if(tables,
                  [&](Entry* file) { return std::ranges::count(shards, file, &Shard::file) > 0; });
    if (!shards.empty()) {
        tables.insert(tables.begin(), shards.front().file);
    }
    if (tables.size() > mostTablesLookedAt) {
        // Sidecars share an extension, and the table among them has a rarer one.
        const auto kindOf = [](const Entry* file) {
            return file->name().substr(file->name().rfind('.'));
        };
        std::map<std::string, int> counts;
        for (const Entry* file : tables) {
            ++counts[kindOf(file)];
        }
        std::ranges::stable_sort(tables, {},
                                 [&](const Entry* file) { return counts[kindOf(file)]; });
        tables.resize(mostTablesLookedAt);
    }
    return tables;
}

const Entry& onlyTableAt(const Place& place, const std::vector<Shard>& shards,
                         const DatasetOptions& options) {
    Entries tables = candidatesAt(place, shards);
    // A lone table is read whatever it holds, since its own errors say most.
    if (tables.size() > 1) {
        std::erase_if(tables, [&](const Entry* file) { return !holdsQuestions(*file, options); });
    }
    const std::string folder = place.folder().path().string();
    if (tables.empty()) {
        throw Error(std::format("{} is not a known dataset, and has no table with a question "
                                "column at its top.",
                                folder),
                    "Give the table itself, or the folder or zip that holds it.");
    }
    if (tables.size() > 1) {
        std::vector<std::string> names;
        std::ranges::transform(tables, std::back_inserter(names), &Entry::name);
        throw Error(
            std::format("{} has several tables of questions: {}.", folder, quotedList(names)),
            std::format("Give the one you mean, such as {}.", tables.front()->path().string()));
    }
    return *tables.front();
}

class OwnTable : public DatasetReader {
public:
    std::string name() const override { return "your own table"; }
    std::string hubId() const override { return {}; }

    bool recognises(const fs::path& path) const override {
        const Result<bool> found = attempt([&] {
            const Place place(path);
            return place.list() ? isNamedTable(path)
                                : std::ranges::any_of(
                                      candidatesAt(place, shardsAt(place)),
                                      [](const Entry* file) { return holdsQuestions(*file, {}); });
        });
        return found.ok() && found.value();
    }

    Dataset read(const fs::path& path, const DatasetOptions& options) const override {
        const Place place(path);
        const std::vector<Shard> shards = shardsAt(place);
        const Entry& table = place.list() ? *place.list() : onlyTableAt(place, shards, options);
        const auto readRows = [&](const Entry& file) { return readOwnRows(file, options); };
        const bool sharded = std::ranges::count(shards, &table, &Shard::file) > 0;
        std::vector<Draft> drafts = sharded ? readShards(shards, readRows) : readRows(table);
        // Parquet files are made by programs, which put the split in the name.
        const std::string split =
            folded(table.name()).ends_with(".parquet") ? splitWithin(table.name()) : "";
        for (Draft& draft : drafts) {
            if (draft.item.ownId.empty()) {
                draft.item.ownId = std::to_string(draft.row);
            }
            if (draft.item.split.empty()) {
                draft.item.split = split;
            }
        }
        Entry& home = sharded ? homeOf(shards) : table.parent();
        return assemble(sharded ? home.name() : table.name(), std::move(drafts),
                        ImageFinder(place, home, options), options.stop);
    }
};

} // namespace

std::shared_ptr<const DatasetReader> ownTable() {
    return std::make_shared<OwnTable>();
}

} // namespace cebag::datasets
