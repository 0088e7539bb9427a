#pragma once

#include "net/transport/io_thread.hpp"

namespace sandbox::docker {

/// The engine interleaves an exec's two outputs, each piece behind an 8-byte header. This passes on the
/// standard output, and keeps the start of the standard error as the reason for when the stream breaks.
std::shared_ptr<net::Duplex> unwrap_exec_stream(std::shared_ptr<net::Duplex> raw);

}  // namespace sandbox::docker
