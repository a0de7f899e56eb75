// Times the engine alone, on seeded token ids and pixels, so that it needs neither Qt nor a
// tokenizer:  cebag-engine-bench MODEL_FOLDER [PRECISION] [DEVICE]

#include "core/engine/engine.h"
#include "core/extension/registry.h"
#include "plugins/models/families.h"
#include "tests/benchmarks/timing.h"

#include <algorithm>
#include <format>
#include <iostream>
#include <random>

using namespace cebag;

namespace {

constexpr int repeats = 7;
constexpr std::size_t prefixText = 24;
constexpr std::size_t questionText = 16;
constexpr int decodedTokens = 32;

class Bench {
public:
    Bench(const ModelDescription& model, Decoder& decoder) : model_(&model), decoder_(&decoder) {}

    Prompt prompt() {
        const int side = model_->recipe.side;
        Bitmap view{side, side, 3, std::vector<std::uint8_t>(std::size_t{3} * side * side)};
        std::ranges::generate(view.pixels, [this] { return static_cast<std::uint8_t>(random_()); });
        Prompt made{Ids(prefixText + decoder_->tokensPerView() + questionText),
                    {{prefixText / 2, std::make_shared<Bitmap>(std::move(view))}},
                    prefixText + decoder_->tokensPerView()};
        std::ranges::generate(made.ids, [this] {
            return static_cast<TokenId>(random_() % model_->network.text.vocabulary);
        });
        return made;
    }

    /// Prints the median time of running what `sequences` makes.
    void time(std::string_view what, const std::function<std::vector<Sequence>()>& sequences) {
        std::vector<double> seconds;
        for (int i = 0; i < repeats; ++i) {
            const std::vector<Sequence> batch = sequences();
            seconds.push_back(secondsOf([&] { decoder_->run(batch, {}, {}).front().value(); }));
        }
        std::ranges::sort(seconds);
        std::cout << std::format("{:<44}{:8.3f} s\n", what, seconds[repeats / 2]);
    }

private:
    const ModelDescription* model_;
    Decoder* decoder_;
    std::mt19937 random_{1}; // NOLINT(bugprone-random-generator-seed): the same work every run
};

void benchmark(const std::filesystem::path& folder, const engine::Options& options) {
    const ModelDescription model =
        Registry{{models::gemma3(), models::llava(), models::smolVlm()}}.familyOf(folder).describe(
            folder);
    std::cout << engine::libraries() << "; " << describe(options) << '\n';
    std::unique_ptr<Decoder> decoder;
    const double loading =
        secondsOf([&] { decoder = engine::loadDecoder(model.network, folder, options, {}, {}); });
    std::cout << std::format("{:<44}{:8.3f} s\n", "loading", loading) << std::flush;

    Bench bench(model, *decoder);
    bench.time("a new view and its prefix",
               [&] { return std::vector<Sequence>{{bench.prompt(), Ids()}}; });
    const Prompt known = bench.prompt();
    bench.time("the first token after a known prefix",
               [&] { return std::vector<Sequence>{{known, Generate{1}}}; });
    for (const std::size_t together : {1, 16}) {
        bench.time(std::format("{} tokens, {} at a time", decodedTokens, together), [&] {
            return std::vector<Sequence>(together, {known, Generate{decodedTokens}});
        });
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.empty()) {
        std::cerr << "Usage: cebag-engine-bench MODEL_FOLDER [PRECISION] [DEVICE]\n";
        return 2;
    }
    try {
        engine::Options options;
        if (arguments.size() > 1) {
            options.precision = engine::precisionNamed(arguments[1]);
        }
        if (arguments.size() > 2) {
            options.device = arguments[2];
        }
        benchmark(arguments[0], engine::resolve(options));
    } catch (...) {
        std::cerr << currentError().what() << '\n';
        return 1;
    }
}
