#pragma once

#include "plugins/datasets/draft.h"

/// The hub's layout: parquet files called data/<split>-00000-of-00003-<hash>.parquet.
namespace cebag::datasets {

struct Shard {
    Entry* file = nullptr;
    std::string split;
    int index = 0;
    int count = 1;
};

/// Those in the folder or in its `data`, in order. For a shard that was given, those of its split.
std::vector<Shard> shardsAt(const Place& place);

/// The folder that holds them, or that holds their `data`.
Entry& homeOf(const std::vector<Shard>& shards);

/// Makes drafts of each shard's table. The hub has no ids, so it calls them "test-1", "test-2" and
/// so on in `ownId`, unless that is set. A split that lacks a shard gets a faulty draft in row 0.
std::vector<Draft> readShards(const std::vector<Shard>& shards,
                              const std::function<std::vector<Draft>(const Entry&)>& readOne);

} // namespace cebag::datasets
