package dev.flagstone.engine.security;

import static dev.flagstone.engine.security.SecretFiles.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The blocks of a PEM file. Text around them, and blocks that are not asked for, are passed over. */
final class Pem {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----");
    private static final Pattern CERTIFICATE = Pattern.compile("(X509 |TRUSTED )?CERTIFICATE");
    private static final String KEY = "PRIVATE KEY";

    // In DER.
    private static final int SEQUENCE = 0x30;
    private static final int OCTET_STRING = 0x04;
    private static final byte[] VERSION_0 = {0x02, 0x01, 0x00};

    private static final class Block {
        final String label;
        final String body;

        Block(String label, String body) {
            this.label = label;
            this.body = body;
        }
    }

    private final Path file;
    private final List<Block> blocks = new ArrayList<>();

    Pem(Path file) {
        this.file = file;
        String text = new String(SecretFiles.bytes(file, file.toString()), ISO_8859_1);
        Matcher begin = BEGIN.matcher(text);
        for (int end = 0; begin.find(end); ) {
            String label = begin.group(1);
            end = text.indexOf("-----END " + label + "-----", begin.end());
            require(end >= 0, file + " is cut short: its " + label + " has no END line");
            blocks.add(new Block(label, text.substring(begin.end(), end)));
        }
        require(
                !blocks.isEmpty(),
                file + " has no -----BEGIN line. It must be PEM in ASCII or UTF-8, not DER, PKCS#12, JKS or UTF-16");
    }

    /** Returns at least one certificate. */
    List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Block block : blocks) {
            if (CERTIFICATE.matcher(block.label).matches()) {
                try {
                    certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(decode(block))));
                } catch (CertificateException e) {
                    throw new IllegalArgumentException(
                            "Certificate " + (certificates.size() + 1) + " in " + file + " is damaged: "
                                    + e.getMessage(),
                            e);
                }
            }
        }
        require(!certificates.isEmpty(), file + " holds no certificate, only " + labels());
        return certificates;
    }

    /**
     * Returns the first private key, which is in PKCS#8, PKCS#1 or SEC 1.
     *
     * @throws GeneralSecurityException if it is not of the same kind as {@code mate}
     */
    PrivateKey privateKey(PublicKey mate) throws GeneralSecurityException {
        Block block = blocks.stream()
                .filter(candidate -> candidate.label.endsWith(KEY))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(file + " holds no private key, only " + labels()));
        require(
                !block.label.startsWith("ENCRYPTED") && !block.body.contains(",ENCRYPTED"),
                "The key in " + file + " is encrypted. Decrypt it with: openssl pkey -in " + file + " -out plain.key");
        require(
                block.label.matches("(RSA |EC )?" + KEY),
                file + " holds a key of the kind " + block.label + ", which TLS cannot use");
        byte[] key = block.label.equals(KEY) ? decode(block) : asPkcs8(decode(block), mate);
        return KeyFactory.getInstance(mate.getAlgorithm()).generatePrivate(new PKCS8EncodedKeySpec(key));
    }

    /** The JDK reads only PKCS#8. That is an older format behind the name of its algorithm, which the mate has. */
    private static byte[] asPkcs8(byte[] key, PublicKey mate) {
        ByteBuffer info = ByteBuffer.wrap(mate.getEncoded());
        readHeader(info);
        int start = info.position();
        int length = readHeader(info);
        byte[] algorithm = Arrays.copyOfRange(info.array(), start, info.position() + length);
        return element(SEQUENCE, VERSION_0, algorithm, element(OCTET_STRING, key));
    }

    /** Passes over an element's tag and length, and returns the length. */
    private static int readHeader(ByteBuffer der) {
        der.get();
        int first = der.get() & 0xFF;
        int length = first < 0x80 ? first : 0;
        for (int left = first - 0x80; left > 0; left--) {
            length = length << Byte.SIZE | (der.get() & 0xFF);
        }
        return length;
    }

    private static byte[] element(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        int lengthBytes = length < 0x80 ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
        ByteBuffer der = ByteBuffer.allocate(2 + lengthBytes + length);
        der.put((byte) tag).put((byte) (lengthBytes == 0 ? length : 0x80 + lengthBytes));
        for (int i = lengthBytes - 1; i >= 0; i--) {
            der.put((byte) (length >> (Byte.SIZE * i)));
        }
        Arrays.stream(parts).forEach(der::put);
        return der.array();
    }

    private byte[] decode(Block block) {
        try {
            return Base64.getDecoder().decode(block.body.replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The " + block.label + " in " + file + " is damaged: not base64", e);
        }
    }

    private String labels() {
        return String.join(
                ", ", blocks.stream().map(block -> block.label).distinct().toList());
    }
}
