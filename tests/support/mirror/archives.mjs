// Archives made in memory. The same files always give the same bytes, so lockfiles can hold their checksums.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';

export const digest = (algorithm, bytes, encoding = 'hex') => createHash(algorithm).update(bytes).digest(encoding);

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

const entries = (files) => Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]);

const octal = (number, width) => number.toString(8).padStart(width, '0');

/** `files` maps each path to its content. One that starts with `#!` is executable. */
export function tar(files) {
  const blocks = entries(files).flatMap(([path, bytes]) => {
    if (Buffer.byteLength(path) > 100) throw new Error(`too long a path for a test package: ${path}`);
    const header = Buffer.alloc(512);
    const mode = bytes.toString('latin1', 0, 2) === '#!' ? 0o755 : 0o644;
    header.write(path);
    header.write([octal(mode, 7), octal(0, 7), octal(0, 7), octal(bytes.length, 11), octal(1e9, 11)].join('\0'), 100);
    header.write('        0', 148);
    header.write('ustar\x0000', 257);
    const sum = header.reduce((total, byte) => total + byte);
    header.write(`${octal(sum, 6)}\0`, 148);
    return [header, bytes, Buffer.alloc(-bytes.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

export const tarGz = (files) => gzipSync(tar(files));

/** Little-endian 16-bit words. */
const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);

const long = (value) => words(value, value >>> 16);

export function zip(files) {
  const [members, directory] = [[], []];
  let offset = 0;
  for (const [path, bytes] of entries(files)) {
    const name = Buffer.from(path);
    // A gzip stream holds a deflated body, and ends with its CRC-32 and its size.
    const stream = gzipSync(bytes);
    const [body, crc, size] = [stream.subarray(10, -8), stream.subarray(-8, -4), stream.subarray(-4)];
    const fields = Buffer.concat([words(20, 0x800, 8, 0, 33), crc, long(body.length), size, words(name.length, 0)]);
    members.push(Buffer.concat([long(0x04034b50), fields, name, body]));
    directory.push(Buffer.concat([long(0x02014b50), words(20), fields, words(0, 0, 0, 0, 0), long(offset), name]));
    offset += members.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const end = [long(0x06054b50), words(0, 0, members.length, members.length), long(listing.length), long(offset)];
  return Buffer.concat([...members, listing, ...end, words(0)]);
}
