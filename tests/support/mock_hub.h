#pragma once

#include "core/hub/hub.h"

#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace cebag::test {

/// A model hub on a loopback port. It serves from a thread of its own, so a test may block, and
/// its functions may be called from any thread. It needs a QCoreApplication.
class MockHub {
public:
    using Files = std::map<std::string, std::string>; ///< Name to bytes.
    static constexpr int always = std::numeric_limits<int>::max();

    struct Request {
        std::string target; ///< The path and query, decoded.
        std::string authorization;
        std::string range;
    };

    struct Reply {
        int status = 200;
        std::map<std::string, std::string> headers;
        std::string body;
    };

    MockHub();
    ~MockHub();
    MockHub(const MockHub&) = delete;
    MockHub& operator=(const MockHub&) = delete;

    /// The value for HF_ENDPOINT.
    std::string endpoint() const;
    /// Settings for this hub, with retries that take no time.
    hub::Settings settings(const std::filesystem::path& cache) const;

    /// Makes the files the model's main revision, and returns its commit, which depends only on
    /// them. Earlier commits stay available. Weights, *.model, *.parquet and *.zip count as LFS
    /// files. A dataset is added in the same way, with the id "datasets/owner/name".
    std::string addModel(const std::string& id, const Files& files);
    /// The same for the files in a folder, which are streamed from there on each request.
    std::string addFolder(const std::string& id, const std::filesystem::path& folder);

    /// Refuses the model's files, and masks their LFS hashes, for requests without this token.
    void gate(const std::string& id, const std::string& token);
    /// Redirects requests for LFS files to `cdn`, which must have been given the same model.
    void redirectTo(const MockHub& cdn);
    void setPageSize(std::size_t files);

    // Faults. Where several apply to a request, the one set first is used until it is spent.

    /// Closes the connection instead of sending the file's bytes from `offset` on.
    void cut(const std::string& file, std::uintmax_t offset, int times = always);
    /// The same, but the connection stays open and silent.
    void stall(const std::string& file, std::uintmax_t offset, int times = always);
    /// Gives this reply to requests whose target contains `part`.
    void answer(const std::string& part, const Reply& reply, int times = always);
    /// Closes every connection without a word.
    void goDown();
    /// Leaves every request unanswered.
    void goSilent();
    void ignoreRanges();
    /// Ends all the faults.
    void heal();

    /// The requests so far whose target contains `part`, in order.
    std::vector<Request> requests(const std::string& part = {}) const;
    int requestCount(const std::string& part = {}) const;

private:
    class Server;
    std::unique_ptr<Server> server_;
};

} // namespace cebag::test
