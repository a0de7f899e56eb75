#pragma once

#include "core/domain/states.h"
#include "core/extension/learnt_detector.h"
#include "core/extension/registry.h"
#include "core/extension/token_detector.h"

#include <QtPlugin>

namespace cebag {

/// What a plugin from outside the tree implements, on a QObject with Q_PLUGIN_METADATA.
class PluginFactory {
public:
    virtual ~PluginFactory() = default;

    /// Its detectors, labellers, dataset readers and model families. They are called from several
    /// threads.
    virtual Registry plugins() const = 0;
};

} // namespace cebag

/// The number rises with any change to the installed headers that a compiled plugin would notice.
#define CEBAG_PLUGIN_IID "org.cebag.Workbench.PluginFactory/4"
Q_DECLARE_INTERFACE(cebag::PluginFactory, CEBAG_PLUGIN_IID)
