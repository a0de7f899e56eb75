#include "plugins/datasets/shards.h"

#include "plugins/datasets/names.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace cebag::datasets {

namespace {

std::optional<Shard> asShard(Entry& file) {
    static const QRegularExpression form(R"(^(\w+)-(\d{1,6})-of-(\d{1,6})(-\w+)?\.parquet$)");
    const auto match = form.match(QString::fromStdString(file.name()));
    if (!match.hasMatch()) {
        return std::nullopt;
    }
    return Shard{&file, splitNamed(match.captured(1).toStdString()), match.captured(2).toInt(),
                 match.captured(3).toInt()};
}

} // namespace

std::vector<Shard> shardsAt(const Place& place) {
    std::vector<Shard> shards;
    const std::optional<Shard> given = place.list() ? asShard(*place.list()) : std::nullopt;
    if (place.list() && !given) {
        return shards;
    }
    for (Entry* folder : {&place.folder(), given ? nullptr : place.folder().child("data")}) {
        for (Entry* file : folder&& shards.empty() ? tablesIn(*folder) : Entries()) {
            if (const auto shard = asShard(*file);
                shard && (!given || shard->split == given->split)) {
                shards.push_back(*shard);
            }
        }
    }
    return shards;
}

Entry& homeOf(const std::vector<Shard>& shards) {
    Entry& folder = shards.front().file->parent();
    return folder.name() == "data" ? folder.parent() : folder;
}

std::vector<Draft> readShards(const std::vector<Shard>& shards,
                              const std::function<std::vector<Draft>(const Entry&)>& readOne) {
    std::vector<Draft> drafts;
    std::map<std::string, std::size_t> rowsSoFar;
    for (const Shard& shard : shards) {
        const auto present = std::ranges::count(shards, shard.split, &Shard::split);
        if (present > shard.count) {
            throw Error(std::format("{} has more than one set of shards of the split '{}'.",
                                    shard.file->parent().path().string(), shard.split),
                        "Remove the older set.");
        }
        const bool isFirst = rowsSoFar.try_emplace(shard.split).second;
        if (present < shard.count && isFirst) {
            drafts.emplace_back(
                Row{.fault = std::format("Only {} of the {} shards of the split '{}' "
                                         "are here.",
                                         present, shard.count, shard.split)},
                "", "");
            drafts.back().item.split = shard.split;
        }
        for (Draft& draft : readOne(*shard.file)) {
            const std::size_t number = ++rowsSoFar[shard.split];
            if (draft.item.ownId.empty()) {
                // With a shard missing, a number would name another case than in the whole split.
                draft.item.ownId =
                    present == shard.count
                        ? std::format("{}-{}", shard.split, number)
                        : std::format("{}-{}-{}", shard.split, shard.index, draft.row);
            }
            draft.item.split = shard.split;
            draft.list = shards.size() > 1 ? shard.file->name() : "";
            drafts.push_back(std::move(draft));
        }
    }
    return drafts;
}

} // namespace cebag::datasets
