#pragma once

#include "core/engine/memory.h"

#include <functional>
#include <memory>
#include <span>

/// The models of one thread take turns in memory when they do not fit together.
namespace cebag {

/// What a model asks of a device.
struct Demand {
    std::string name;
    engine::Footprint footprint;
};

/// The free memory of the fullest device, with what this program's models would give up; empty if
/// that is unknown.
std::optional<std::uintmax_t> roomOn(const engine::Options& options);

/// Throws an Error that gives both figures and the choices, unless the model fits on its own on
/// each device.
void requireRoom(const Demand& demand, const engine::Options& options);

/// On each of the devices.
bool fitTogether(std::span<const Demand> demands, const engine::Options& options);

/// A network of any kind, while it is in memory.
class Seat {
public:
    using Load = std::function<std::shared_ptr<void>()>;

    Seat(Demand demand, const engine::Options& options);
    ~Seat();
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

    /// Loads it if need be, after unloading as many of this thread's others as that takes.
    void* occupy(const Load& load);
    bool isTaken() const;

    struct State;

private:
    std::unique_ptr<State> state_;
};

/// A network that is loaded when it is wanted, and again if it has had to make way.
template <typename Network>
class Resident {
public:
    using Load = std::function<std::unique_ptr<Network>(const engine::OnLoadProgress&,
                                                        const std::stop_token&)>;

    Resident(Demand demand, const engine::Options& options, Load load)
        : seat_(std::move(demand), options), load_(std::move(load)) {}

    bool isLoaded() const { return seat_.isTaken(); }

    /// Valid until this thread gets another.
    Network& get(const std::stop_token& stop, const engine::OnLoadProgress& onProgress = {}) {
        return *static_cast<Network*>(
            seat_.occupy([&] { return std::shared_ptr<Network>(load_(onProgress, stop)); }));
    }

private:
    Seat seat_;
    Load load_;
};

} // namespace cebag
