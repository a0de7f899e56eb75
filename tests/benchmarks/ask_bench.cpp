// Our side of single questions in peers/compare_speed.py. With the model loaded it prints what the
// machine can do, in operations and in weights a second. Then it reads an image's path and a
// question, a line each, and prints the seconds from opening the file to the score, and the
// answer's length:
//     cebag-ask-bench MODEL TOKEN_LIMIT PRECISION

#include "app/startup.h"
#include "core/engine/speed.h"
#include "core/imaging/image_cache.h"
#include "core/inference/model.h"
#include "core/stats/cebag.h"
#include "tests/benchmarks/timing.h"

#include <iostream>
#include <map>

using namespace cebag;

namespace {

void serve(const std::string& name, int tokenLimit, const engine::Options& options) {
    const engine::Speed speed = engine::measureSpeed(options);
    Model model(builtInPlugins(), locateModel(name, hub::Settings::fromEnvironment()), options, {},
                {});
    std::cout << speed.flops << ' ' << speed.weightsPerSecond << '\n' << std::flush;
    Protocol protocol = protocols().front();
    protocol.maxNewTokens = tokenLimit;
    ImageCache images;
    std::map<std::string, std::shared_ptr<const ImageSource>> sources;
    for (std::string path, question;
         std::getline(std::cin, path) && std::getline(std::cin, question);) {
        const auto& source = sources.try_emplace(path, imageFile(path)).first->second;
        int length = 0;
        const double seconds = secondsOf([&] {
            const Evidence evidence = model.ask({{images.get(source)}, question}, protocol, {}, {});
            length = cebagOf(evidence).value().length;
        });
        std::cout << seconds << ' ' << length << '\n' << std::flush;
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) {
        std::cerr << "Usage: cebag-ask-bench MODEL TOKEN_LIMIT PRECISION\n";
        return 2;
    }
    try {
        serve(argv[1], std::stoi(argv[2]), {engine::precisionNamed(argv[3]), "cpu"});
    } catch (...) {
        std::cerr << currentError().what() << '\n';
        return 1;
    }
}
