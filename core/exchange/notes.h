#pragma once

#include <map>
#include <string>
#include <vector>

namespace cebag::exchange {

/// What an import has to tell the user. It may name files and the user's own ids.
class Notes {
public:
    /// A note that has been made already is not made again.
    void add(const std::string& note);
    /// The cases of which the same sentence is said share one note.
    void addCase(const std::string& sentence, std::string name);

    std::vector<std::string> all() const;

private:
    std::vector<std::string> notes_;
    std::map<std::string, std::vector<std::string>> cases_;
};

} // namespace cebag::exchange
