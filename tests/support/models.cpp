#include "tests/support/models.h"

#include "tests/support/support.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace cebag::test {

namespace fs = std::filesystem;

ModelSource smallModelSource() {
    return locateModel(reference("coarse/SmolVLM-256M-Instruct").string(), {});
}

void linkSmallModel(const fs::path& folder) {
    fs::create_directories(folder);
    for (const fs::directory_entry& file : fs::directory_iterator(smallModelSource().folder)) {
        if (file.is_regular_file()) {
            fs::create_symlink(file, folder / file.path().filename());
        }
    }
}

void linkSmallModel(const fs::path& folder,
                    const std::function<void(nlohmann::json&)>& editConfig) {
    linkSmallModel(folder);
    nlohmann::json config = nlohmann::json::parse(std::ifstream(folder / "config.json"));
    editConfig(config);
    writeFile(folder / "config.json", config.dump());
}

void linkTruncatedModel(const fs::path& folder) {
    linkSmallModel(folder);
    std::string start(1'000'000, '\0');
    std::ifstream(folder / "model.safetensors", std::ios::binary)
        .read(start.data(), std::ssize(start));
    writeFile(folder / "model.safetensors", start);
}

} // namespace cebag::test
