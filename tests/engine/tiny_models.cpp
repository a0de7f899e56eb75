#include "tests/engine/tiny_models.h"

#include "core/extension/registry.h"
#include "plugins/models/families.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace cebag::test {

namespace {

std::vector<Token> tokensOf(const nlohmann::json& list) {
    std::vector<Token> tokens;
    for (const nlohmann::json& token : list) {
        tokens.push_back({token.at("id"), token.at("logp"), token.at("entropy")});
    }
    return tokens;
}

} // namespace

std::filesystem::path tinyFolder(const std::string& name) {
    return reference("engine/" + name);
}

std::vector<TinyCase> tinyCases(const std::string& name) {
    std::vector<TinyCase> cases;
    for (const nlohmann::json& each : referenceJson("engine/" + name + "/cases.json")) {
        Prompt prompt{each.at("ids").get<Ids>()};
        for (const nlohmann::json& view : each.at("views")) {
            prompt.views.push_back(
                {view.at("position"),
                 std::make_shared<Bitmap>(view.at("side"), view.at("side"), view.at("channels"),
                                          view.at("pixels").get<std::vector<std::uint8_t>>())});
        }
        cases.push_back({prompt, tokensOf(each.at("greedy")), tokensOf(each.at("given")),
                         tokensOf(each.at("given_in_bfloat16"))});
    }
    return cases;
}

ModelSpec tinySpec(const std::string& name) {
    return specIn(tinyFolder(name));
}

ModelSpec specIn(const std::filesystem::path& folder) {
    const Registry registry{{models::gemma3(), models::llava(), models::smolVlm()}};
    return registry.familyOf(folder).describe(folder).network;
}

std::unique_ptr<Decoder> load(const ModelSpec& spec, const std::filesystem::path& folder,
                              engine::Precision precision) {
    return engine::loadDecoder(spec, folder, {precision, device(), 1}, {}, {});
}

std::unique_ptr<Decoder> loadTiny(const std::string& name, engine::Precision precision) {
    return load(tinySpec(name), tinyFolder(name), precision);
}

bool portable() {
    return qEnvironmentVariable("CEBAG_KERNELS") == "portable" || device() != "cpu";
}

Pass runAlone(Decoder& decoder, const Sequence& sequence) {
    return decoder.run({&sequence, 1}, {}, {}).front().value();
}

Ids idsOf(std::span<const Token> tokens) {
    Ids ids(tokens.size());
    std::ranges::transform(tokens, ids.begin(), &Token::id);
    return ids;
}

double distance(std::span<const Token> left, std::span<const Token> right) {
    constexpr double apart = std::numeric_limits<double>::infinity();
    if (idsOf(left) != idsOf(right)) {
        return apart;
    }
    double largest = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
        for (const double gap :
             {left[i].logp - right[i].logp, left[i].entropy - right[i].entropy}) {
            largest = std::isnan(gap) ? apart : std::max(largest, std::abs(gap));
        }
    }
    return largest;
}

} // namespace cebag::test
