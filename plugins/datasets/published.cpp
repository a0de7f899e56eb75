#include "plugins/datasets/published.h"

#include "core/tables/column_finder.h"
#include "plugins/datasets/names.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace cebag::datasets {

namespace {

/// Lists may lie in a folder beside the images, as in PathVQA's `qas`. A tree of studies has too
/// many folders to look into, and none that is called "images".
Entries foldersOfLists(Entry& home) {
    const Entries images = imageFoldersIn(home);
    Entries folders = home.visible();
    std::erase_if(folders, [&](Entry* entry) {
        return !entry->isFolder() || entry->isZip() || std::ranges::count(images, entry) > 0;
    });
    if (images.empty() || folders.size() > 8) {
        folders.clear();
    }
    folders.insert(folders.begin(), &home);
    return folders;
}

Entry& homeOfImages(const Place& place) {
    const bool besideImages = place.list() && imageFoldersIn(place.folder()).empty() &&
                              !imageFoldersIn(place.folder().parent()).empty();
    return besideImages ? place.folder().parent() : place.folder();
}

/// The name that a dataset's card gives it.
std::string nameOnCard(Entry& home) {
    static const QRegularExpression title(R"(^(?:pretty_name:|# Dataset Card for)(.*)$)",
                                          QRegularExpression::MultilineOption);
    const Entry* card = home.child("README.md");
    return card ? title.match(QString::fromStdString(card->file().readStart(16'000)))
                      .captured(1)
                      .toStdString()
                : "";
}

} // namespace

std::size_t PublishedDataset::columnIfAny(const Table& list,
                                          std::initializer_list<std::string_view> headers) {
    for (const std::string_view header : headers) {
        if (const auto found = std::ranges::find(list.headers, plain(header), plain);
            found != list.headers.end()) {
            return static_cast<std::size_t>(found - list.headers.begin());
        }
    }
    return Columns::none;
}

std::size_t PublishedDataset::column(const Table& list, const Entry& file,
                                     std::initializer_list<std::string_view> headers) const {
    if (const std::size_t found = columnIfAny(list, headers); found != Columns::none) {
        return found;
    }
    throw Error(std::format("{} has no '{}', so it is not as {} was published.",
                            file.path().string(), *headers.begin(), name()),
                "Download it again, or read it as your own table, with --columns.");
}

Entries PublishedDataset::listsAt(const Place& place) const {
    if (place.list()) {
        return kindOf(*place.list()) ? Entries{place.list()} : Entries();
    }
    std::map<std::string, std::pair<int, Entry*>> bySplit;
    for (Entry* folder : foldersOfLists(place.folder())) {
        for (Entry* file : tablesIn(*folder)) {
            if (const std::optional<ListKind> kind = kindOf(*file)) {
                auto& [rank, best] =
                    bySplit.try_emplace(kind->split, kind->rank, file).first->second;
                if (kind->rank < rank) {
                    rank = kind->rank;
                    best = file;
                }
            }
        }
    }
    Entries lists;
    for (const auto& [split, best] : bySplit) {
        lists.push_back(best.second);
    }
    return lists;
}

bool PublishedDataset::isNamedIn(Entry& home) const {
    const auto names = [&](const Entry& entry) {
        const std::string text = plain(entry.isZip() ? entry.path().stem().string() : entry.name());
        return text == plain(name()) || text == plain(hubId()) ||
               text == plain("datasets" + hubId());
    };
    // In the hub's cache, it is datasets--owner--name/snapshots/commit.
    return names(home) || (home.parent().isZip() && names(home.parent())) ||
           (home.parent().name() == "snapshots" && names(home.parent().parent())) ||
           plain(nameOnCard(home)) == plain(name());
}

std::vector<Shard> PublishedDataset::hubCopyAt(const Place& place) const {
    // Every such copy has the same columns, so only its name tells which dataset it is.
    std::vector<Shard> shards = isParquetOnHub() ? shardsAt(place) : std::vector<Shard>();
    if (!shards.empty() && !isNamedIn(homeOf(shards))) {
        shards.clear();
    }
    return shards;
}

bool PublishedDataset::recognises(const std::filesystem::path& path) const {
    const Result<bool> found = attempt([&] {
        const Place place(path);
        return !listsAt(place).empty() || !hubCopyAt(place).empty();
    });
    return found.ok() && found.value();
}

Dataset PublishedDataset::read(const std::filesystem::path& path,
                               const DatasetOptions& options) const {
    const Place place(path);
    const auto tableOf = [&](const Entry& file) {
        return std::move(readTables(file.file(), {.stop = options.stop}).front());
    };
    const Entries lists = listsAt(place);
    const QRegularExpression form(
        QRegularExpression::anchoredPattern(QString::fromStdString(publishedForm())),
        QRegularExpression::CaseInsensitiveOption);
    std::vector<Draft> drafts;
    for (const Entry* list : lists) {
        for (Draft& draft : draftsOf(tableOf(*list), *list)) {
            draft.list = lists.size() > 1 ? list->name() : "";
            // People copy a layout for their own patients, whose ids must not pass for public ones.
            if (draft.images.size() != 1 ||
                !QString::fromStdString(draft.item.id + ' ' + draft.images.front().name)
                     .contains(form)) {
                draft.item.ownId =
                    draft.item.id.empty() ? std::to_string(draft.row) : draft.item.id;
                draft.item.id.clear();
            } else {
                draft.item.imageName = imageNameOf(draft.images.front().name);
            }
            drafts.push_back(std::move(draft));
        }
    }
    if (lists.empty()) {
        const std::vector<Shard> shards = hubCopyAt(place);
        if (shards.empty()) {
            throw Error(std::format("{} holds no list of {}.", path.string(), name()),
                        "Download it again, and keep its files together.");
        }
        drafts = readShards(shards, [&](const Entry& file) {
            const Table table = tableOf(file);
            const std::size_t image = column(table, file, {"image"});
            const std::size_t question = column(table, file, {"question"});
            const std::size_t answer = column(table, file, {"answer"});
            std::vector<Draft> rows;
            for (const Row& row : table.rows) {
                rows.emplace_back(row, row[question], row[answer]).images = imagesIn(row, image);
            }
            return rows;
        });
        for (Draft& draft : drafts) {
            draft.item.id = std::exchange(draft.item.ownId, {});
        }
    }
    return assemble(name(), std::move(drafts), ImageFinder(place, homeOfImages(place), options),
                    options.stop);
}

} // namespace cebag::datasets
