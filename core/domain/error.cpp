#include "core/domain/error.h"

#include <format>
#include <new>

namespace cebag {

Error::Error(const std::string& cause, const std::string& nextStep)
    : std::runtime_error(cause + ' ' + nextStep), causeLength_(cause.size()) {}

std::string Error::cause() const {
    return std::string(what()).substr(0, causeLength_);
}

std::string Error::nextStep() const {
    const std::string whole = what();
    return whole.size() > causeLength_ ? whole.substr(causeLength_ + 1) : std::string();
}

Error currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const Cancelled& cancelled) {
        return {cancelled.what(), "Start it again when you need it."};
    } catch (const std::bad_alloc&) {
        return {"There is not enough memory.", "Close other programs, or choose a smaller model."};
    } catch (const std::exception& error) {
        // Libraries append stack traces, which help nobody who reads a dialog.
        const std::string text = error.what();
        return {std::format("Something unexpected went wrong: {}", text.substr(0, text.find('\n'))),
                "Please report it, with the output of 'cebag doctor'."};
    }
}

} // namespace cebag
