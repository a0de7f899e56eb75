// Fills the index of a large library, and times it. So that this takes seconds and not an hour, the
// passages get random vectors, which cost as much to load and search. The queries are embedded by
// the real model, and `cebag library` and the window then find the index ready.
//     cebag-library-bench FOLDER

#include "app/startup.h"
#include "core/experiment/auditor.h"
#include "core/experiment/settings.h"
#include "tests/benchmarks/timing.h"

#include <QCoreApplication>

#include <algorithm>
#include <format>
#include <iostream>
#include <random>

using namespace cebag;

namespace {

class RandomVectors : public Services {
public:
    std::vector<Result<Entailment>> entail(std::span<const TextPair> /*pairs*/,
                                           const std::stop_token& /*stop*/) override {
        return {};
    }
    std::vector<Result<Surprises>> read(std::span<const Continuation> /*texts*/,
                                        const std::stop_token& /*stop*/) override {
        throw std::logic_error("Nothing here reads.");
    }

    std::vector<Result<Reply>> chat(std::span<const Chat> /*chats*/,
                                    const std::stop_token& /*stop*/) override {
        return {};
    }
    std::vector<Result<Embedding>> embed(std::span<const std::string> texts,
                                         const std::stop_token& /*stop*/) override {
        std::vector<Result<Embedding>> found;
        for (const std::string& text : texts) {
            std::minstd_rand random(std::hash<std::string>()(text));
            Embedding vector(384);
            std::ranges::generate(
                vector, [&] { return std::uniform_real_distribution(-0.09F, 0.09F)(random); });
            found.emplace_back(std::move(vector));
        }
        return found;
    }
};

void measure(const std::filesystem::path& folder) {
    const Workshop workshop{{}, ImageIndex::standard()};
    const ModelSource embedder = locateModel(usualEmbedder, hub::Settings::fromEnvironment());
    RandomVectors random;
    const IndexOptions options{workshop.index.madeFolder(), weightsDigestOf(embedder, workshop),
                               [&]() -> Services& { return random; }};
    std::cout << std::format("reading and storing, without the model: {:.2f} s\n",
                             secondsOf([&] { openLibrary(folder, options); }));
    Auditor auditor({}, {.embedder = embedder}, {});
    for (const char* which : {"opening", "opening again"}) {
        const double seconds = secondsOf([&] { auditor.openLibrary(folder, workshop); });
        std::cout << std::format("{} {}: {:.3f} s\n", which, describe(*auditor.library()), seconds);
    }
    auditor.search("The model is loaded by this one.", {});
    std::vector<double> times(50);
    for (std::size_t number = 0; number < times.size(); ++number) {
        times[number] = secondsOf([&] {
            auditor.search(std::format("Is {} mg of aspirin a day safe for a child?", number), {});
        });
    }
    std::ranges::sort(times);
    std::cout << std::format("a query: median {:.0f} ms, slowest {:.0f} ms\n",
                             1000 * times[times.size() / 2], 1000 * times.back());
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "Usage: cebag-library-bench FOLDER\n";
        return 2;
    }
    try {
        const Application<QCoreApplication> application(argc, argv);
        measure(argv[1]);
    } catch (...) {
        std::cerr << currentError().what() << '\n';
        return 1;
    }
}
