#include "core/digest/digest.h"

#include <openssl/evp.h>

#include <array>
#include <format>
#include <stdexcept>

namespace cebag {

namespace {

void require(int status) {
    if (status != 1) {
        throw std::runtime_error("OpenSSL could not compute a hash.");
    }
}

} // namespace

Digest::Digest(Kind kind) : state_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    require(state_ ? EVP_DigestInit(state_.get(), kind == Kind::Sha1 ? EVP_sha1() : EVP_sha256())
                   : 0);
}

void Digest::addBytes(std::span<const std::byte> bytes) {
    require(EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()));
}

std::string Digest::finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> hash{};
    unsigned size = 0;
    require(EVP_DigestFinal_ex(state_.get(), hash.data(), &size));
    require(EVP_DigestInit_ex2(state_.get(), nullptr, nullptr));
    std::string digits;
    for (const unsigned char byte : std::span(hash).first(size)) {
        digits += std::format("{:02x}", byte);
    }
    return digits;
}

} // namespace cebag
