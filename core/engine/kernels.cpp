#include "core/engine/kernels.h"

#include "core/engine/engine.h"

#include <torch/version.h>

#include <cstdlib>
#include <string_view>

namespace cebag::engine {

namespace {

[[maybe_unused]] bool portableOnly() {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): read once, and no thread sets it
    static const char* const choice = std::getenv("CEBAG_KERNELS");
    return choice != nullptr && std::string_view(choice) == "portable";
}

} // namespace

std::string libraries() {
    std::string names = "libtorch " TORCH_VERSION;
#ifdef CEBAG_ONEDNN
    if (!portableOnly()) {
        names += ", " + oneDnnVersion();
    }
#endif
    return names;
}

const Kernels& kernelsFor(const Placement& placement) {
#ifdef CEBAG_ONEDNN
    if (placement.device.is_cpu() && !portableOnly()) {
        if (const Kernels* own = cpuKernels(placement.type)) {
            return *own;
        }
    }
#endif
    return torchKernels(!placement.device.is_cpu() || placement.type == at::kFloat);
}

} // namespace cebag::engine
