#include "core/domain/decoding.h"

namespace cebag {

std::string_view nameOf(StopReason reason) {
    switch (reason) {
    case StopReason::StopToken:
        return "stop_token";
    case StopReason::TokenLimit:
        return "max_new_tokens";
    case StopReason::ContextFull:
        return "context_full";
    case StopReason::Given:
        break;
    }
    return "given";
}

} // namespace cebag
