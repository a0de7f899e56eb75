#include "core/domain/case.h"

#include "core/domain/bytes.h"

namespace cebag {

std::shared_ptr<const ImageSource> imageFile(const std::filesystem::path& path) {
    constexpr std::uintmax_t sizeLimit = 1'000'000'000;
    return std::make_shared<const ImageSource>(
        ImageSource{path.string(), [path] { return readFile(path, sizeLimit); }});
}

std::string shortName(const ImageSource& source) {
    return std::filesystem::path(source.name).filename().string();
}

} // namespace cebag
