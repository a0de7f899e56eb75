#pragma once

#include "core/hub/repo.h"

#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QSslConfiguration>
#include <QUrl>

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

namespace cebag::hub {

/// Whether scheme, host and port all agree. The token goes only to the endpoint's origin.
bool sameOrigin(const QUrl& a, const QUrl& b);

/// Where a redirect or a link in the answer from `from` leads. Throws unless that is https, or
/// http when `from` is too.
QUrl followLink(const QUrl& from, const QByteArray& link);

/// An answer whose headers have arrived. It must not outlive its Client.
class Response {
public:
    Response(QNetworkReply* reply, std::chrono::milliseconds timeout, std::stop_token stop);

    QUrl url() const { return reply_->url(); }
    /// The host and any port, for messages. The whole address may hold a signature.
    std::string host() const;
    int status() const;
    QByteArray header(const char* name) const { return reply_->rawHeader(name); }

    /// Waits for the next piece of the body, which is empty at its end. Throws Transient if the
    /// connection breaks or falls silent.
    QByteArray read();

private:
    void awaitActivity();

    std::unique_ptr<QNetworkReply> reply_;
    std::chrono::milliseconds timeout_;
    std::stop_token stop_;
};

/// The requests for one repository, all made on the thread that constructs it.
class Client {
public:
    Client(Settings settings, Repo repo, std::stop_token stop);

    const Settings& settings() const { return settings_; }
    const Repo& repo() const { return repo_; }
    const std::string& id() const { return repo_.id; }
    const std::stop_token& stop() const { return stop_; }

    /// `path` starts with a slash, and follows the repository's id in the address.
    QUrl apiUrl(const std::string& path) const;
    QUrl fileUrl(const std::string& commit, const std::string& name) const;

    /// One try, with redirects followed, for the bytes from `offset` on. The status is 200, or with
    /// an offset also 206 or 416; any other is thrown as an Error or a Transient.
    Response get(QUrl url, std::chrono::milliseconds timeout, std::uintmax_t offset = 0);

private:
    QNetworkRequest request(const QUrl& url, std::uintmax_t offset);

    Settings settings_;
    Repo repo_;
    std::stop_token stop_;
    QUrl endpoint_;
    std::optional<QSslConfiguration> tls_;
    QNetworkAccessManager network_;
};

} // namespace cebag::hub
