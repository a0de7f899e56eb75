#include "tests/support/mock_hub.h"

#include <QBuffer>
#include <QCryptographicHash>
#include <QFile>
#include <QRegularExpression>
#include <QTcpServer>
#include <QTcpSocket>
#include <QThread>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <future>
#include <mutex>
#include <optional>

namespace cebag::test {
namespace {

using nlohmann::json;
using Reply = MockHub::Reply;
using Request = MockHub::Request;

struct File {
    QByteArray bytes;
    std::filesystem::path path; ///< Where the bytes are, if not in memory.
    qint64 size = 0;
    std::string hash;
    bool lfs = false;

    std::shared_ptr<QIODevice> open() const {
        std::shared_ptr<QIODevice> device = std::make_shared<QFile>(path);
        if (path.empty()) {
            auto buffer = std::make_shared<QBuffer>();
            buffer->setData(bytes);
            device = buffer;
        }
        if (!device->open(QIODevice::ReadOnly)) {
            qFatal("The mock hub cannot read %s", path.string().c_str());
        }
        return device;
    }
};
using Commit = std::map<std::string, File>;

struct Model {
    std::string main;
    std::map<std::string, Commit> commits;
};

/// Where the sending of a file stops early.
struct Break {
    std::string file;
    qint64 offset = 0;
    bool stall = false;
    int times = 0;
};

struct Override {
    std::string part;
    std::optional<Reply> reply;
    bool stall = false;
    int times = 0;
};

/// What goes down a connection: the text, then the file up to `end`.
struct Output {
    std::string text;
    std::shared_ptr<QIODevice> file;
    qint64 end = 0;
    bool stall = false;
};

std::string sha1(const std::string& text) {
    return QCryptographicHash::hash(text, QCryptographicHash::Sha1).toHex().toStdString();
}

void measure(const std::string& name, File& file) {
    const auto device = file.open();
    file.size = device->size();
    file.lfs = name.ends_with(".safetensors") || name.ends_with(".bin") ||
               name.ends_with(".model") || name.ends_with(".parquet") || name.ends_with(".zip");
    QCryptographicHash hash(file.lfs ? QCryptographicHash::Sha256 : QCryptographicHash::Sha1);
    if (!file.lfs) {
        hash.addData(std::format("blob {}{}", file.size, '\0'));
    }
    hash.addData(device.get());
    file.hash = hash.result().toHex().toStdString();
}

std::string head(const Reply& reply, qint64 length) {
    std::string text = std::format(
        "HTTP/1.1 {} Mock\r\nConnection: close\r\nContent-Length: {}\r\n", reply.status, length);
    for (const auto& [name, value] : reply.headers) {
        text += std::format("{}: {}\r\n", name, value);
    }
    return text + "\r\n";
}

Output output(const Reply& reply) {
    return {head(reply, std::ssize(reply.body)) + reply.body};
}

Output refusal(int status, const std::string& code) {
    return output({status, {{"X-Error-Code", code}, {"WWW-Authenticate", "Bearer realm=\"hub\""}}});
}

Request parse(const QString& text) {
    const auto header = [&](const QString& name) {
        const QRegularExpression line("\n" + name + ": ([^\r]*)",
                                      QRegularExpression::CaseInsensitiveOption);
        return line.match(text).captured(1).toStdString();
    };
    return {QByteArray::fromPercentEncoding(text.section(' ', 1, 1).toUtf8()).toStdString(),
            header("Authorization"), header("Range")};
}

/// Sends a piece whenever the last has gone, so that a large file is never in memory.
void send(QTcpSocket* socket, const Output& out) {
    const auto pump = [socket, out] {
        if (socket->bytesToWrite() > 0) {
            return;
        }
        if (out.file && out.file->pos() < out.end) {
            socket->write(out.file->read(std::min<qint64>(1 << 20, out.end - out.file->pos())));
        } else if (!out.stall) {
            socket->disconnectFromHost();
        }
    };
    QObject::connect(socket, &QIODevice::bytesWritten, socket, pump);
    socket->write(out.text.data(), std::ssize(out.text));
    pump();
}

/// Uses up one turn of the first fault that applies.
template <typename Fault, typename Applies>
const Fault* spend(std::vector<Fault>& faults, const Applies& applies) {
    for (Fault& fault : faults) {
        if (fault.times > 0 && applies(fault)) {
            --fault.times;
            return &fault;
        }
    }
    return nullptr;
}

} // namespace

class MockHub::Server : public QThread {
public:
    std::promise<std::string> listening;
    std::string endpoint;

    std::mutex mutex; ///< Guards the rest.
    std::map<std::string, Model> models;
    std::map<std::string, std::string> tokens;
    std::string cdn;
    std::size_t pageSize = 1000;
    std::vector<Break> breaks;
    std::vector<Override> overrides;
    bool ranges = true;
    std::vector<Request> log;

    std::string add(const std::string& id, Commit files) {
        std::string contents;
        for (auto& [name, file] : files) {
            measure(name, file);
            contents += name + file.hash;
        }
        const std::scoped_lock lock(mutex);
        Model& model = models[id];
        model.main = sha1(contents);
        model.commits[model.main] = std::move(files);
        return model.main;
    }

protected:
    void run() override {
        QTcpServer listener;
        if (!listener.listen(QHostAddress::LocalHost)) {
            qFatal("The mock hub cannot listen: %s", qPrintable(listener.errorString()));
        }
        connect(&listener, &QTcpServer::newConnection, &listener, [&] {
            while (QTcpSocket* socket = listener.nextPendingConnection()) {
                connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
                connect(socket, &QIODevice::readyRead, socket, [this, socket] {
                    if (socket->peek(socket->bytesAvailable()).contains("\r\n\r\n")) {
                        send(socket, respond(parse(QString::fromUtf8(socket->readAll()))));
                    }
                });
            }
        });
        listening.set_value(std::format("http://127.0.0.1:{}", listener.serverPort()));
        exec();
    }

private:
    Output respond(const Request& request) {
        const std::scoped_lock lock(mutex);
        log.push_back(request);
        if (const Override* fault = spend(overrides, [&](const Override& candidate) {
                return request.target.find(candidate.part) != std::string::npos;
            })) {
            return fault->reply ? output(*fault->reply) : Output{.stall = fault->stall};
        }

        static const QRegularExpression route(
            R"(^(?:/api/models|/api(?=/datasets/))?/(.+?)/(revision|tree|resolve)/(\w+)(?:/(.+)|.*page=(\d+))?)");
        const auto match = route.match(QString::fromStdString(request.target));
        const std::string id = match.captured(1).toStdString();
        if (!models.contains(id)) {
            return refusal(401, "RepoNotFound");
        }
        const Model& model = models.at(id);
        const std::string commit =
            match.captured(3) == "main" ? model.main : match.captured(3).toStdString();
        if (!model.commits.contains(commit)) {
            return refusal(404, "RevisionNotFound");
        }
        const Commit& files = model.commits.at(commit);
        const bool barred = tokens.contains(id) && request.authorization != "Bearer " + tokens[id];
        if (match.captured(2) == "revision") {
            return output({.body = json{{"sha", commit}}.dump()});
        }
        if (match.captured(2) == "tree") {
            return listPage(files, request.target.substr(0, request.target.find('?')),
                            match.captured(5).toUInt(), barred);
        }
        if (barred) {
            return refusal(request.authorization.empty() ? 401 : 403, "GatedRepo");
        }
        const std::string name = match.captured(4).toStdString();
        return files.contains(name) ? serveFile(request, name, files.at(name))
                                    : refusal(404, "EntryNotFound");
    }

    Output listPage(const Commit& files, const std::string& path, std::size_t page,
                    bool barred) const {
        json entries = json::array();
        for (std::size_t index = 0; const auto& [name, file] : files) {
            if (index++ / pageSize != page) {
                continue;
            }
            json entry{{"type", "file"}, {"path", name}, {"size", file.size}, {"oid", file.hash}};
            if (file.lfs) {
                entry["oid"] = sha1(file.hash);
                entry["lfs"] = {{"oid", barred ? std::string(64, '*') : file.hash},
                                {"size", file.size}};
            }
            entries.push_back(entry);
        }
        Reply reply{.body = entries.dump()};
        if ((page + 1) * pageSize < files.size()) {
            reply.headers["Link"] =
                std::format(R"(<{}{}?page={}>; rel="next")", endpoint, path, page + 1);
        }
        return output(reply);
    }

    Output serveFile(const Request& request, const std::string& name, const File& file) {
        if (file.lfs && !cdn.empty()) {
            return output({302, {{"Location", cdn + request.target}}});
        }
        Reply reply;
        qint64 start = 0;
        if (ranges && !request.range.empty()) {
            start = std::stoll(request.range.substr(request.range.find('=') + 1));
            if (start >= file.size) {
                return output({416});
            }
            reply = {206,
                     {{"Content-Range",
                       std::format("bytes {}-{}/{}", start, file.size - 1, file.size)}}};
        }
        Output out{head(reply, file.size - start), file.open(), file.size};
        out.file->seek(start);
        if (const Break* fault =
                spend(breaks, [&](const Break& candidate) { return candidate.file == name; })) {
            out.end = std::min(fault->offset, file.size);
            out.stall = fault->stall;
        }
        return out;
    }
};

MockHub::MockHub() : server_(std::make_unique<Server>()) {
    std::future<std::string> address = server_->listening.get_future();
    server_->start();
    server_->endpoint = address.get();
}

MockHub::~MockHub() {
    server_->quit();
    server_->wait();
}

std::string MockHub::endpoint() const {
    return server_->endpoint;
}

hub::Settings MockHub::settings(const std::filesystem::path& cache) const {
    return {.endpoint = endpoint(), .cache = cache, .firstRetryDelay = {}};
}

std::string MockHub::addModel(const std::string& id, const Files& files) {
    Commit commit;
    for (const auto& [name, bytes] : files) {
        commit[name].bytes = QByteArray::fromStdString(bytes);
    }
    return server_->add(id, std::move(commit));
}

std::string MockHub::addFolder(const std::string& id, const std::filesystem::path& folder) {
    Commit commit;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            commit[entry.path().lexically_relative(folder).generic_string()].path = entry.path();
        }
    }
    return server_->add(id, std::move(commit));
}

void MockHub::gate(const std::string& id, const std::string& token) {
    const std::scoped_lock lock(server_->mutex);
    server_->tokens[id] = token;
}

void MockHub::redirectTo(const MockHub& cdn) {
    const std::scoped_lock lock(server_->mutex);
    server_->cdn = cdn.endpoint();
}

void MockHub::setPageSize(std::size_t files) {
    const std::scoped_lock lock(server_->mutex);
    server_->pageSize = files;
}

void MockHub::cut(const std::string& file, std::uintmax_t offset, int times) {
    const std::scoped_lock lock(server_->mutex);
    server_->breaks.push_back({file, static_cast<qint64>(offset), false, times});
}

void MockHub::stall(const std::string& file, std::uintmax_t offset, int times) {
    const std::scoped_lock lock(server_->mutex);
    server_->breaks.push_back({file, static_cast<qint64>(offset), true, times});
}

void MockHub::answer(const std::string& part, const Reply& reply, int times) {
    const std::scoped_lock lock(server_->mutex);
    server_->overrides.push_back({part, reply, false, times});
}

void MockHub::goDown() {
    const std::scoped_lock lock(server_->mutex);
    server_->overrides.push_back({.times = always});
}

void MockHub::goSilent() {
    const std::scoped_lock lock(server_->mutex);
    server_->overrides.push_back({.stall = true, .times = always});
}

void MockHub::ignoreRanges() {
    const std::scoped_lock lock(server_->mutex);
    server_->ranges = false;
}

void MockHub::heal() {
    const std::scoped_lock lock(server_->mutex);
    server_->breaks.clear();
    server_->overrides.clear();
    server_->ranges = true;
}

std::vector<Request> MockHub::requests(const std::string& part) const {
    const std::scoped_lock lock(server_->mutex);
    std::vector<Request> found = server_->log;
    std::erase_if(found, [&](const Request& request) {
        return request.target.find(part) == std::string::npos;
    });
    return found;
}

int MockHub::requestCount(const std::string& part) const {
    return static_cast<int>(requests(part).size());
}

} // namespace cebag::test
