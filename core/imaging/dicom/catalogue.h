#pragma once

#include "core/imaging/dicom/instance.h"

#include <map>
#include <unordered_set>

namespace cebag::dicom {

/// Gathers files into series. The same files in the same order give the same index.
class Catalogue {
public:
    void add(Instance instance);
    void add(SkippedFile skipped);

    StudyIndex index();

private:
    struct Entry {
        std::vector<Instance> instances;
        std::unordered_set<std::string> identities;
        std::vector<Slice> ordered; ///< Empty when it is out of date.
    };

    std::map<std::vector<std::string>, Entry> series_;
    std::vector<SkippedFile> skipped_;
    std::size_t files_ = 0;
};

} // namespace cebag::dicom
