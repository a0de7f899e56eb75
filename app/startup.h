#pragma once

#include "core/extension/registry.h"

#include <optional>

namespace cebag {

const char* programVersion();

void beforeApplication();
void afterApplication();

/// One of Qt's application objects, set up as both programs need it.
template <typename QtApplication>
class Application {
public:
    Application(int& argc, char** argv) {
        beforeApplication();
        application_.emplace(argc, argv);
        afterApplication();
    }

private:
    std::optional<QtApplication> application_;
};

/// The table of built-in plugins.
Registry builtInPlugins();

} // namespace cebag
