#include "core/hub/refusal.h"

#include "core/hub/retry.h"

#include <QRegularExpression>

#include <algorithm>
#include <format>

namespace cebag::hub {
namespace {

constexpr const char* giveToken = "in HF_TOKEN or in the model dialog";

/// A header as text that is fit to show: short, printable, and without the token.
std::string shown(const Response& response, const char* name, const std::string& token) {
    static const QRegularExpression unprintable("[^ -~]");
    QString text = QString::fromLatin1(response.header(name)).remove(unprintable);
    if (!token.empty()) {
        text.replace(QString::fromStdString(token), "(token)");
    }
    return text.left(200).toStdString();
}

/// The status and the server's own words, for failures that have no better explanation.
std::string details(const Response& response, const std::string& token) {
    std::string text = std::format("HTTP {}", response.status());
    if (const std::string message = shown(response, "X-Error-Message", token); !message.empty()) {
        text += std::format(", \"{}\"", message);
    }
    if (const std::string request = shown(response, "X-Request-Id", token); !request.empty()) {
        text += ", request " + request;
    }
    return text;
}

int secondsToWait(const Response& response) {
    static const QRegularExpression spent(R"(\br=0\s*;\s*t=(\d+))");
    const auto limit = spent.match(QString::fromLatin1(response.header("RateLimit")));
    return std::max(0, limit.hasMatch() ? limit.captured(1).toInt()
                                        : response.header("Retry-After").toInt());
}

void throwIfTransient(const Response& response, const std::string& token) {
    const int status = response.status();
    const int wait = secondsToWait(response);
    if (status == 429) {
        throw Transient(
            std::format("{} has had too many requests from you (rate limit).", response.host()),
            std::format("Try again in {}.{}",
                        wait > 1 ? std::format("{} seconds", wait) : "a few minutes",
                        token.empty() ? std::format(" An access token, given {}, raises the limit.",
                                                    giveToken)
                                      : ""),
            wait);
    }
    if (status == 408 || status == 500 || (status >= 502 && status <= 504)) {
        throw Transient(std::format("{} is not working properly ({}).", response.host(),
                                    details(response, token)),
                        "Try again in a few minutes.", wait);
    }
}

/// The refusals that only the hub itself can mean, as opposed to a server it redirects to.
void throwIfAboutRepo(const Response& response, const Settings& settings, const Repo& repo) {
    const std::string& id = repo.id;
    const QByteArray code = response.header("X-Error-Code");
    const QByteArray message = response.header("X-Error-Message");
    const int status = response.status();
    const std::string site = QUrl(QString::fromStdString(settings.endpoint))
                                 .toString(QUrl::RemoveUserInfo)
                                 .toStdString();
    if (code == "GatedRepo" && settings.token.empty()) {
        throw Error(std::format("{} is a gated {}, so an access token is needed.", id, repo.noun()),
                    std::format("Accept its terms at {}/{}, then give a token of that account {}.",
                                site, repo.page(), giveToken));
    }
    if (code == "GatedRepo") {
        throw Error(std::format("{} is a gated {}, and your access token does not open it.", id,
                                repo.noun()),
                    std::format("Accept its terms at {}/{} and wait until access is granted, or "
                                "give a token that has access {}.",
                                site, repo.page(), giveToken));
    }
    if (status == 401 && message.contains("Invalid credentials")) {
        throw Error(
            std::format("{} does not accept your access token.", response.host()),
            std::format("Make a new one at {}/settings/tokens, and give it {}.", site, giveToken));
    }
    if (code == "RevisionNotFound" || code == "EntryNotFound") {
        throw Error(std::format("{} lacks {} ({}).", id,
                                code == "EntryNotFound" ? "a file that it lists" : "a main branch",
                                details(response, settings.token)),
                    std::format("Check the {}'s files at {}/{}.", repo.noun(), site, repo.page()));
    }
    if (message.contains("Access to this resource is disabled")) {
        throw Error(std::format("{} has been disabled on {}.", id, response.host()),
                    std::format("See {}/{} for the reason, or choose another {}.", site,
                                repo.page(), repo.noun()));
    }
    if (code == "RepoNotFound" || status == 401 || status == 404) {
        throw Error(
            std::format("{} was not found on {}: it does not exist, or it is private.", id,
                        response.host()),
            std::format("Check the spelling. For a private {}, give a token that has access {}.",
                        repo.noun(), giveToken));
    }
}

} // namespace

void throwRefusal(const Response& response, const Settings& settings, const Repo& repo) {
    if (sameOrigin(response.url(), QUrl(QString::fromStdString(settings.endpoint)))) {
        throwIfAboutRepo(response, settings, repo);
    }
    throwIfTransient(response, settings.token);
    const std::string detail = details(response, settings.token);
    if (response.status() == 403) {
        throw Error(std::format("{} refused access to {} ({}).", response.host(), repo.id, detail),
                    std::format("Check that your network or mirror allows this {}, and that your "
                                "access token, if you use one, has permission to read it.",
                                repo.noun()));
    }
    throw Error(std::format("{} gave an unexpected answer about {} ({}).", response.host(), repo.id,
                            detail),
                "Check HF_ENDPOINT and any proxy settings, or try again later.");
}

} // namespace cebag::hub
