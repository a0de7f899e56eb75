#include "core/hub/listing.h"

#include "core/domain/error.h"

#include <QRegularExpression>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>

namespace cebag::hub {
namespace {

using nlohmann::json;

constexpr qsizetype largestPage = 16 << 20;
constexpr int mostPages = 100;
constexpr std::uintmax_t largestFile = std::uintmax_t{1} << 50;

Error badListing(const Client& client, const std::string& fault) {
    return {std::format("The hub's list of the files of {} {}.", client.id(), fault),
            "Check HF_ENDPOINT, and that your network does not want you to sign in first."};
}

json readJson(const Client& client, Response& response) {
    QByteArray body;
    for (QByteArray piece = response.read(); !piece.isEmpty(); piece = response.read()) {
        body += piece;
        if (body.size() > largestPage) {
            throw badListing(client, "is too long");
        }
    }
    return json::parse(body.cbegin(), body.cend());
}

/// Empty on the last page.
QUrl nextPage(const Response& response) {
    static const QRegularExpression next(R"(<([^>]+)>[^,<]*;\s*rel="?next\b)");
    const auto link = next.match(QString::fromUtf8(response.header("Link")));
    return link.hasMatch() ? followLink(response.url(), link.captured(1).toUtf8()) : QUrl();
}

RepoFile fileFrom(const json& entry) {
    RepoFile file{entry.at("path").get<std::string>(), entry.at("size").get<std::uintmax_t>(),
                  entry.at("oid").get<std::string>()};
    if (entry.contains("lfs") && !entry.at("lfs").is_null()) {
        file.lfsSha256 = entry.at("lfs").at("oid").get<std::string>();
    }
    if (entry.contains("xetHash") && entry.at("xetHash").is_string()) {
        file.xetHash = entry.at("xetHash").get<std::string>();
    }
    return file;
}

Listing readPages(Client& client, std::chrono::milliseconds timeout) {
    Response revision = client.get(client.apiUrl("/revision/main"), timeout);
    Listing listing{readJson(client, revision).at("sha").get<std::string>()};
    if (!isHex(listing.commit, 40)) {
        throw badListing(client, "has a malformed commit");
    }
    QUrl url = client.apiUrl("/tree/" + listing.commit + "?recursive=true");
    for (int page = 0; !url.isEmpty(); ++page) {
        if (page == mostPages) {
            throw badListing(client, "is too long");
        }
        Response response = client.get(url, timeout);
        for (const json& entry : readJson(client, response)) {
            if (entry.at("type") == "file") {
                listing.files.push_back(fileFrom(entry));
            }
        }
        url = nextPage(response);
    }
    return listing;
}

bool leavesFolder(const RepoFile& file) {
    static const QRegularExpression escape(R"(^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$))");
    return escape.match(QString::fromStdString(file.name)).hasMatch();
}

bool isWellFormed(const RepoFile& file) {
    return file.size <= largestFile && isHex(file.gitSha1, 40) &&
           (file.lfsSha256.empty() || isHex(file.lfsSha256, 64));
}

} // namespace

Listing fetchListing(Client& client, std::chrono::milliseconds timeout) {
    Listing listing;
    try {
        listing = readPages(client, timeout);
    } catch (const json::exception&) {
        throw badListing(client, "cannot be understood");
    }
    if (std::ranges::any_of(listing.files, leavesFolder)) {
        throw badListing(client, std::format("has a name that leads out of the {}'s folder",
                                             client.repo().noun()));
    }
    if (const auto masked = std::ranges::find_if_not(listing.files, isWellFormed);
        masked != listing.files.end()) {
        // A gated repository may be listed with its hashes masked. Asking for a file reveals that.
        client.get(client.fileUrl(listing.commit, client.repo().kind == Kind::Model
                                                      ? std::string(configName)
                                                      : masked->name),
                   timeout);
        throw badListing(client, "has a malformed hash or size");
    }
    return listing;
}

} // namespace cebag::hub
