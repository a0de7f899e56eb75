#include "core/engine/kernels.h"
#include "core/engine/memory.h"

#include <ATen/Context.h>
#include <ATen/DeviceAccelerator.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <fstream>
#include <sstream>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace cebag::engine {

namespace fs = std::filesystem;

namespace {

using Bytes = std::optional<std::uintmax_t>;
constexpr std::uintmax_t kibibyte = 1024;

/// The number after this word in one of the kernel's files, or with no word the file's first.
Bytes numberIn(const fs::path& file, const std::string& key = "") {
    std::ifstream stream(file);
    for (std::string word; word != key && stream >> word;) {
    }
    std::uintmax_t number = 0;
    return stream >> number ? Bytes(number) : std::nullopt;
}

std::uintmax_t less(std::uintmax_t whole, std::uintmax_t part) {
    return whole - std::min(whole, part);
}

/// Lowers `free` to what the program's control groups leave it. Their cached files would give way.
void heedGroups(std::uintmax_t& free) {
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool unified = line.starts_with("0::");
        if (!unified && line.find(":memory:") == std::string::npos) {
            continue;
        }
        fs::path folder = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        for (const fs::path& part : fs::path(line.substr(line.rfind(':') + 1))) {
            folder /= part.relative_path();
            if (const Bytes limit =
                    numberIn(folder / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
                const Bytes used = numberIn(folder / "memory.stat", unified ? "anon" : "total_rss");
                free = std::min(free, less(*limit, used.value_or(0)));
            }
        }
    }
}

/// CEBAG_MEMORY, less what the program has taken.
Bytes statedMemory() {
    const char* const text = std::getenv("CEBAG_MEMORY"); // NOLINT(concurrency-mt-unsafe)
    if (text == nullptr || *text == '\0') {
        return std::nullopt;
    }
    std::istringstream stream(text);
    double gigabytes = 0;
    if (!(stream >> gigabytes) || !stream.eof() || gigabytes <= 0 || gigabytes > 1e6) {
        throw Error(std::format("CEBAG_MEMORY is '{}', which is no amount of memory.", text),
                    "Give a number of gigabytes, such as 12.5, or unset it.");
    }
    return less(static_cast<std::uintmax_t>(gigabytes * 1e9),
                numberIn("/proc/self/status", "RssAnon:").value_or(0) * kibibyte);
}

at::Device firstDeviceOf(const Options& options) {
    return deviceNamed(forEachDevice(options).front().device);
}

} // namespace

Bytes freeMemory(const Options& options) {
    if (const at::Device device = firstDeviceOf(options); !device.is_cpu()) {
        try {
            at::globalContext().lazyInitDevice(at::kCUDA);
            return at::accelerator::getMemoryInfo(device.index()).first;
        } catch (const c10::Error&) {
            return 0; // Another program has filled it, or holds it alone.
        }
    }
    if (const Bytes stated = statedMemory()) {
        return stated;
    }
    Bytes free = numberIn("/proc/meminfo", "MemAvailable:");
    if (free) {
        heedGroups(*free *= kibibyte);
    }
    return free;
}

void releaseMemory(const Options& options) {
    if (!firstDeviceOf(options).is_cpu() && at::getDeviceAllocator(at::kCUDA)->initialized()) {
        at::accelerator::emptyCache();
    }
    trimHeap();
}

void trimHeap() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

} // namespace cebag::engine
