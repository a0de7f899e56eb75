#include "core/hub/http.h"

#include "core/hub/refusal.h"
#include "core/hub/retry.h"

#include <QDir>
#include <QEventLoop>
#include <QSet>
#include <QTimer>

#include <algorithm>
#include <format>

namespace cebag::hub {
namespace {

constexpr int mostRedirects = 20;
constexpr qint64 bufferBytes = 4 << 20;
constexpr const char* checkConnection =
    "Check your internet connection and any proxy settings, then try again.";

int portOf(const QUrl& url) {
    return url.port(url.scheme() == "https" ? 443 : 80);
}

bool isWebAddress(const QUrl& url) {
    return url.isValid() && !url.host().isEmpty() &&
           (url.scheme() == "https" || url.scheme() == "http");
}

std::string hostOf(const QUrl& url) {
    return url.adjusted(QUrl::RemoveUserInfo).authority().toStdString();
}

/// Qt does not read SSL_CERT_FILE or SSL_CERT_DIR by itself.
QSslConfiguration trusting(const std::vector<std::filesystem::path>& places,
                           const std::stop_token& stop) {
    QSet<QString> files; // Certificate folders hold several links to each file.
    for (const std::filesystem::path& place : places) {
        const QFileInfo info(place);
        for (const QFileInfo& file :
             info.isDir() ? QDir(place).entryInfoList(QDir::Files) : QFileInfoList{info}) {
            files.insert(file.canonicalFilePath());
        }
    }
    files.remove({});
    QSet<QSslCertificate> roots;
    for (const QString& file : files) {
        throwIfStopped(stop);
        for (const QSslCertificate& root : QSslCertificate::fromFile(file)) {
            roots.insert(root);
        }
    }
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    if (!places.empty()) {
        tls.setCaCertificates(roots.values());
    }
    return tls;
}

} // namespace

bool sameOrigin(const QUrl& a, const QUrl& b) {
    return a.scheme() == b.scheme() && a.host() == b.host() && portOf(a) == portOf(b);
}

QUrl followLink(const QUrl& from, const QByteArray& link) {
    QUrl to = from.resolved(QUrl::fromEncoded(link));
    if (!isWebAddress(to) || (from.scheme() == "https" && to.scheme() != "https")) {
        throw Error(
            std::format("{} sent the download on to an address that is not secure.", hostOf(from)),
            "Check HF_ENDPOINT and any proxy settings, or try another network.");
    }
    return to;
}

Response::Response(QNetworkReply* reply, std::chrono::milliseconds timeout, std::stop_token stop)
    : reply_(reply),
      // QTimer counts milliseconds in an int.
      timeout_(std::min<std::chrono::milliseconds>(timeout, std::chrono::days(1))),
      stop_(std::move(stop)) {
    reply_->setReadBufferSize(bufferBytes);
    while (status() == 0 && !reply_->isFinished()) {
        awaitActivity();
    }
    if (status() != 0) {
        return;
    }
    const std::string reason = reply_->errorString().toStdString();
    if (reply_->error() == QNetworkReply::SslHandshakeFailedError) {
        throw Error(std::format("No secure connection to {} could be made: {}.", host(), reason),
                    "If your network inspects encrypted traffic, set SSL_CERT_FILE to a file that "
                    "has its root certificate.");
    }
    throw Transient(std::format("{} cannot be reached: {}.", host(), reason), checkConnection);
}

std::string Response::host() const {
    return hostOf(url());
}

int Response::status() const {
    return reply_->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
}

QByteArray Response::read() {
    throwIfStopped(stop_);
    while (reply_->bytesAvailable() == 0 && !reply_->isFinished()) {
        awaitActivity();
    }
    QByteArray piece = reply_->read(std::min(reply_->bytesAvailable(), bufferBytes));
    if (piece.isEmpty() && reply_->error() != QNetworkReply::NoError) {
        throw Transient(std::format("The connection to {} broke.", host()), checkConnection);
    }
    return piece;
}

// The loop only wakes the caller, so that no exception ever has to pass through Qt.
void Response::awaitActivity() {
    QEventLoop loop;
    for (const auto signal : {&QNetworkReply::metaDataChanged, &QNetworkReply::finished}) {
        QObject::connect(reply_.get(), signal, &loop, &QEventLoop::quit);
    }
    QObject::connect(reply_.get(), &QIODevice::readyRead, &loop, &QEventLoop::quit);
    QTimer silence;
    silence.setSingleShot(true);
    silence.callOnTimeout(&loop, &QEventLoop::quit);
    silence.start(timeout_);
    const std::stop_callback wake(stop_, [&loop] {
        QMetaObject::invokeMethod(&loop, &QEventLoop::quit, Qt::QueuedConnection);
    });
    loop.exec();
    throwIfStopped(stop_);
    if (!silence.isActive() && reply_->bytesAvailable() == 0 && !reply_->isFinished()) {
        throw Transient(std::format("{} did not answer in time.", host()), checkConnection);
    }
}

Client::Client(Settings settings, Repo repo, std::stop_token stop)
    : settings_(std::move(settings)),
      repo_(std::move(repo)),
      stop_(std::move(stop)),
      endpoint_(QString::fromStdString(settings_.endpoint)) {
    if (!isWebAddress(endpoint_)) {
        throw Error("The address of the model hub is not a web address.",
                    "Set HF_ENDPOINT to one that starts with https://, or unset it.");
    }
    if (std::ranges::any_of(settings_.token, [](char c) { return c <= ' ' || c > '~'; })) {
        throw Error("The access token has spaces or other characters that no token has.",
                    "Copy it again, and give it in HF_TOKEN or in the model dialog.");
    }
}

QUrl Client::apiUrl(const std::string& path) const {
    return {QString::fromStdString(
        std::format("{}/api/{}s/{}{}", settings_.endpoint, repo_.noun(), repo_.id, path))};
}

QUrl Client::fileUrl(const std::string& commit, const std::string& name) const {
    return {QString::fromStdString(
        std::format("{}/{}/resolve/{}/{}", settings_.endpoint, repo_.page(), commit,
                    QByteArray::fromStdString(name).toPercentEncoding("/").toStdString()))};
}

QNetworkRequest Client::request(const QUrl& url, std::uintmax_t offset) {
    QNetworkRequest request(url);
    // Qt would pass the token on to wherever a redirect points.
    request.setAttribute(QNetworkRequest::RedirectPolicyAttribute,
                         QNetworkRequest::ManualRedirectPolicy);
    request.setAttribute(QNetworkRequest::CookieSaveControlAttribute, QNetworkRequest::Manual);
    // Over HTTP/1.1 a full read buffer holds the sender back, which keeps memory flat.
    request.setAttribute(QNetworkRequest::Http2AllowedAttribute, false);
    request.setRawHeader("User-Agent", "cebag-workbench");
    request.setRawHeader("Accept-Encoding", "identity");
    if (offset > 0) {
        request.setRawHeader("Range", QByteArray::fromStdString(std::format("bytes={}-", offset)));
    }
    if (!settings_.token.empty() && sameOrigin(url, endpoint_)) {
        request.setRawHeader("Authorization",
                             QByteArray::fromStdString("Bearer " + settings_.token));
    }
    if (url.scheme() == "https") {
        if (!tls_) {
            tls_ = trusting(settings_.certificates, stop_);
        }
        request.setSslConfiguration(*tls_);
    }
    return request;
}

Response Client::get(QUrl url, std::chrono::milliseconds timeout, std::uintmax_t offset) {
    for (int hops = 0; hops <= mostRedirects; ++hops) {
        throwIfStopped(stop_);
        Response response(network_.get(request(url, offset)), timeout, stop_);
        const int status = response.status();
        if (status == 200 || (offset > 0 && (status == 206 || status == 416))) {
            return response;
        }
        if (status / 100 != 3 || response.header("Location").isEmpty()) {
            throwRefusal(response, settings_, repo_);
        }
        url = followLink(url, response.header("Location"));
    }
    throw Error(std::format("{} redirects the download without end.", hostOf(url)),
                "Check HF_ENDPOINT and any proxy settings, or try again later.");
}

} // namespace cebag::hub
