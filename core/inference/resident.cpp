#include "core/inference/resident.h"

#include "core/domain/bytes.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <thread>

namespace cebag {

struct Seat::State {
    Demand demand;
    engine::Options options; ///< Resolved, and of one device.
    std::thread::id owner;
    std::shared_ptr<void> network;
};

namespace {

/// The seats that are taken, the one used longest ago first. A network is freed under the mutex,
/// so that its memory always counts either as held or as free.
struct Taken {
    std::mutex mutex;
    std::vector<Seat::State*> seats;
};

Taken& taken() {
    static Taken all;
    return all;
}

engine::Options firstDeviceOf(const engine::Options& options) {
    return forEachDevice(engine::resolve(options)).front();
}

/// These two need the mutex.
void vacate(Seat::State& seat) {
    std::erase(taken().seats, &seat);
    seat.network.reset();
}

std::optional<std::uintmax_t> freeAndHeld(const engine::Options& device) {
    engine::releaseMemory(device);
    std::optional<std::uintmax_t> room = engine::freeMemory(device);
    for (const Seat::State* seat : taken().seats) {
        if (room && seat->options.device == device.device) {
            *room += seat->demand.footprint.weights;
        }
    }
    return room;
}

Error refusal(const Demand& demand, std::uintmax_t room, const engine::Options& options) {
    const bool onGpu = options.device != "cpu";
    std::string choices;
    if (const std::uintmax_t halved = demand.footprint.weights / 2 + demand.footprint.work;
        options.precision == engine::Precision::Float32) {
        choices += std::format("the precision bfloat16 (about {}), ", formatBytes(halved));
    }
    if (!onGpu && options.precision != engine::Precision::Int8) {
        choices += "the precision int8 (smaller, and less exact), ";
    }
    if (onGpu || !engine::gpus().empty()) {
        choices += "another device, ";
    }
    return {std::format("{} needs about {} of memory in {}, and {} is free{}.", demand.name,
                        formatBytes(demand.footprint.total()), nameOf(options.precision),
                        formatBytes(room), onGpu ? " on " + options.device : ""),
            std::format(
                "Choose {}a smaller model or a larger machine, or close other programs.{}", choices,
                onGpu ? "" : " To try anyway, set CEBAG_MEMORY to the gigabytes it may take.")};
}

/// Unloads this thread's models on the device, the one used longest ago first, until it fits.
void makeRoom(const Demand& demand, const engine::Options& device) {
    const std::scoped_lock lock(taken().mutex);
    const std::uintmax_t needed = demand.footprint.total();
    if (const auto room = freeAndHeld(device); room && *room < needed) {
        throw refusal(demand, *room, device);
    }
    for (std::optional<std::uintmax_t> free;
         (free = engine::freeMemory(device)) && *free < needed;) {
        const auto oldest = std::ranges::find_if(taken().seats, [&](const Seat::State* seat) {
            return seat->owner == std::this_thread::get_id() &&
                   seat->options.device == device.device;
        });
        if (oldest == taken().seats.end()) {
            throw refusal(demand, *free, device);
        }
        vacate(**oldest);
        engine::releaseMemory(device);
    }
}

} // namespace

std::optional<std::uintmax_t> roomOn(const engine::Options& options) {
    const std::scoped_lock lock(taken().mutex);
    std::vector<std::optional<std::uintmax_t>> rooms;
    std::ranges::transform(forEachDevice(engine::resolve(options)), std::back_inserter(rooms),
                           freeAndHeld);
    return std::ranges::min(rooms);
}

void requireRoom(const Demand& demand, const engine::Options& options) {
    for (const engine::Options& device : forEachDevice(engine::resolve(options))) {
        if (const auto room = roomOn(device); room && *room < demand.footprint.total()) {
            throw refusal(demand, *room, device);
        }
    }
}

bool fitTogether(std::span<const Demand> demands, const engine::Options& options) {
    // Each keeps its caches while another works, so all of their work counts.
    std::uintmax_t bytes = 0;
    for (const Demand& demand : demands) {
        bytes += demand.footprint.total();
    }
    const bool shared = kindOfDevice(options) == "cpu";
    const std::optional<std::uintmax_t> room = roomOn(options);
    return !room || bytes * (shared ? forEachDevice(options).size() : 1) <= *room;
}

Seat::Seat(Demand demand, const engine::Options& options)
    : state_(std::make_unique<State>(std::move(demand), firstDeviceOf(options))) {}

Seat::~Seat() {
    const std::scoped_lock lock(taken().mutex);
    vacate(*state_);
}

bool Seat::isTaken() const {
    return state_->network != nullptr;
}

void* Seat::occupy(const Load& load) {
    // Two threads that loaded at once would each count on the same free memory.
    static std::mutex loading;
    std::unique_lock turn(loading, std::defer_lock);
    State& state = *state_;
    std::shared_ptr<void> network = state.network;
    if (!network) {
        if (state.options.device == "cpu") {
            turn.lock();
        }
        makeRoom(state.demand, state.options);
        network = load();
    }
    const std::scoped_lock lock(taken().mutex);
    state.owner = std::this_thread::get_id();
    state.network = network;
    std::erase(taken().seats, &state);
    taken().seats.push_back(&state);
    return network.get();
}

} // namespace cebag
