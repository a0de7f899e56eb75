#pragma once

#include <memory>
#include <span>
#include <string>

struct evp_md_ctx_st; // NOLINT(readability-identifier-naming): OpenSSL's

namespace cebag {

/// A running hash. It is OpenSSL's, which uses the processor's instructions where Qt's does not,
/// and so is several times as fast over weights and pixels.
class Digest {
public:
    enum class Kind { Sha1, Sha256 };

    explicit Digest(Kind kind = Kind::Sha256);

    template <typename Bytes>
    void add(const Bytes& bytes) {
        addBytes(std::as_bytes(std::span(bytes)));
    }
    /// In lower-case hexadecimal. It then starts afresh.
    std::string finish();

private:
    void addBytes(std::span<const std::byte> bytes);

    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> state_;
};

} // namespace cebag
