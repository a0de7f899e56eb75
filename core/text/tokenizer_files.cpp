#include "core/text/tokenizer_files.h"

#include "core/domain/bytes.h"
#include "core/json/config.h"
#include "core/text/tokenizer_faults.h"

#include <nlohmann/json.hpp>
#include <sentencepiece_processor.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <unordered_map>

namespace cebag {

namespace fs = std::filesystem;
using nlohmann::json;

namespace {

constexpr std::uintmax_t fileLimit = 64'000'000;
constexpr const char* qwenWords = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N})"
                                  R"(| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

json readIfPresent(const fs::path& file) {
    return fs::exists(file) ? readJson(file, fetchModelAgain) : json::object();
}

/// Without a tokenizer.json they are listed beside the vocabulary, in either of two files.
json addedTokensIn(const fs::path& folder, std::map<int, json> tokens) {
    const json older = readIfPresent(folder / "added_tokens.json");
    for (const auto& [text, id] : older.items()) {
        tokens[id] = {{"content", text}, {"special", text == "[MASK]"}};
    }
    const json newer = readIfPresent(folder / "tokenizer_config.json")
                           .value("added_tokens_decoder", json::object());
    for (const auto& [id, token] : newer.items()) {
        tokens[json::parse(id)] = token;
    }
    json list = json::array();
    for (auto& [id, token] : tokens) {
        token["id"] = id;
        list.push_back(std::move(token));
    }
    return list;
}

/// SentencePiece joins the neighbours that make the piece with the best score, so every way to
/// cut a piece in two is a merge.
json mergesOf(const json& pieces) {
    std::unordered_map<std::string_view, double> scores;
    std::vector<std::string_view> bestFirst;
    for (const json& piece : pieces) {
        scores[bestFirst.emplace_back(piece[0].get_ref<const std::string&>())] = piece[1];
    }
    std::ranges::stable_sort(bestFirst, std::greater(), [&](auto piece) { return scores[piece]; });
    json merges = json::array();
    for (const std::string_view piece : bestFirst) {
        for (std::size_t cut = piece.size() - 1; cut > 0; --cut) {
            if (scores.contains(piece.substr(0, cut)) && scores.contains(piece.substr(cut))) {
                merges.push_back(json::array({piece.substr(0, cut), piece.substr(cut)}));
            }
        }
    }
    return merges;
}

/// Like transformers, it takes only the pieces, and none of the file's rules for preparing text.
json fromSentencePiece(const fs::path& file) {
    sentencepiece::SentencePieceProcessor source;
    if (!source.LoadFromSerializedProto(readFile(file, fileLimit)).ok()) {
        throw incomplete(file);
    }
    json pieces = json::array();
    std::map<int, json> controls;
    for (int id = 0; id < source.GetPieceSize(); ++id) {
        pieces.push_back(json::array({source.IdToPiece(id), source.GetScore(id)}));
        if (source.IsControl(id) || source.IsUnknown(id)) {
            controls[id] = {{"content", source.IdToPiece(id)}, {"special", true}};
        }
    }
    json description{{"added_tokens", addedTokensIn(file.parent_path(), std::move(controls))}};
    if (file.filename() == "spm.model") {
        description["model"] = {{"type", "Unigram"}, {"vocab", std::move(pieces)}};
        return description;
    }
    json vocabulary = json::object();
    for (std::size_t id = 0; id < pieces.size(); ++id) {
        vocabulary[pieces[id][0].get<std::string>()] = id;
    }
    description["model"] = {{"type", "BPE"},
                            {"byte_fallback", true},
                            {"vocab", std::move(vocabulary)},
                            {"merges", mergesOf(pieces)}};
    description["normalizer"] = json::parse(R"({"type": "Sequence", "normalizers": [
        {"type": "Prepend", "prepend": "\u2581"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "\u2581"}]})");
    return description;
}

/// These two files say nothing of how text is cut into words, so the tokenizer's class must.
json fromLists(const fs::path& vocabulary, const fs::path& mergeList) {
    const fs::path folder = vocabulary.parent_path();
    const std::string kind =
        readIfPresent(folder / "tokenizer_config.json").value("tokenizer_class", "unstated");
    if (!kind.starts_with("Qwen2Tokenizer")) {
        throw unsupported(vocabulary,
                          std::format("the tokenizer class {}, with no tokenizer.json", kind));
    }
    json merges = json::array();
    std::istringstream lines(readFile(mergeList, fileLimit));
    for (std::string line; std::getline(lines, line);) {
        line.erase(line.find_last_not_of('\r') + 1);
        if (!line.empty() && !line.starts_with("#version")) {
            merges.push_back(line);
        }
    }
    const json split{
        {"type", "Split"}, {"pattern", {{"Regex", qwenWords}}}, {"behavior", "Isolated"}};
    const json bytes{{"type", "ByteLevel"}, {"use_regex", false}};
    return {
        {"added_tokens", addedTokensIn(folder, {})},
        {"normalizer", {{"type", "NFC"}}},
        {"pre_tokenizer", {{"type", "Sequence"}, {"pretokenizers", json::array({split, bytes})}}},
        {"model",
         {{"type", "BPE"},
          {"vocab", readJson(vocabulary, fetchModelAgain)},
          {"merges", std::move(merges)}}}};
}

} // namespace

std::vector<fs::path> tokenizerFilesOf(const fs::path& folder) {
    for (const char* name : {"tokenizer.json", "tokenizer.model", "spm.model"}) {
        if (fs::exists(folder / name)) {
            return {folder / name};
        }
    }
    if (fs::exists(folder / "vocab.json") && fs::exists(folder / "merges.txt")) {
        return {folder / "vocab.json", folder / "merges.txt"};
    }
    throw Error(
        std::format("{} has no tokenizer.json, and no other file of a tokenizer.", folder.string()),
        "Download the model again. For a fine-tune, copy in the tokenizer's files of the "
        "model that it came from.");
}

std::optional<AddedSpace> addedSpaceOfLlama(const fs::path& folder) {
    const Config config = Config::readIfPresent(folder / "tokenizer_config.json");
    if (!config.text("tokenizer_class", "Llama").starts_with("Llama")) {
        return std::nullopt;
    }
    if (!config.flag("add_prefix_space", true)) {
        return AddedSpace::Never;
    }
    return config.flag("legacy", false) ? AddedSpace::EachPart : AddedSpace::First;
}

json describeTokenizer(const fs::path& folder) {
    const std::vector<fs::path> files = tokenizerFilesOf(folder);
    if (files.size() == 2) {
        return fromLists(files[0], files[1]);
    }
    return files[0].extension() == ".json" ? readJson(files[0], fetchModelAgain)
                                           : fromSentencePiece(files[0]);
}

} // namespace cebag
