#pragma once

#include "core/tables/table.h"

#include <limits>
#include <optional>
#include <set>

namespace cebag {

struct ColumnRole {
    std::string name;
    /// Plain headers, which must match whole, so that "model_answer" is no "answer". A header of an
    /// earlier group wins, and two of one group are an ambiguity.
    std::vector<std::set<std::string>> headers;
    bool required = false;
};

/// The roles that every table of cases calls alike: "image", "question", "patient" and "type".
ColumnRole usualRole(const std::string& name, bool required = false);

/// Which column of a table has which role.
struct Columns {
    /// Every row is empty there.
    static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

    std::map<std::string, std::size_t, std::less<>> byRole; ///< Those that are settled.
    std::optional<Error> doubt;                             ///< What is not, and how to settle it.

    bool has(std::string_view role) const { return byRole.contains(role); }
    std::size_t operator[](std::string_view role) const {
        const auto found = byRole.find(role);
        return found == byRole.end() ? none : found->second;
    }
};

/// Finds columns by the user's choice, or else by their usual headers.
class ColumnFinder {
public:
    /// `chosen` maps a role to its header, or to "" for none. Throws if it has an unknown role.
    ColumnFinder(std::vector<ColumnRole> roles, std::map<std::string, std::string> chosen);

    bool knows(std::string_view header) const;
    /// The columns that could have the role.
    std::vector<std::size_t> candidates(const Table& table, const std::string& role) const;
    /// It never guesses between two. The doubt calls the table `name`.
    Columns find(const Table& table, const std::string& name) const;

private:
    bool isChosen(std::string_view header) const;
    std::string doubtAbout(const ColumnRole& role, const std::vector<std::size_t>& found,
                           const Table& table) const;

    std::vector<ColumnRole> roles_;
    std::map<std::string, std::string> chosen_;
};

/// The columns with exactly this header, or else with it in any letter case and spacing.
std::vector<std::size_t> columnsCalled(const Table& table, const std::string& header);

} // namespace cebag
