import ssl
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests.support.certificates import make_certificate


@contextmanager
def https_proxy(site):
    """Ends TLS before a site, as the deployment guide has a proxy do. Gives its address."""

    class Forward(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(site.url.removeprefix("http://"), timeout=30)) as upstream:
                upstream.request(
                    self.command, self.path, body, {**self.headers, "X-Forwarded-Proto": "https"}
                )
                answer = upstream.getresponse()
                self.send_response_only(answer.status)
                for header in answer.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(answer.read())

        def do_POST(self):
            self.do_GET()

    make_certificate(site.folder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(site.folder / "cert.pem", site.folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as proxy:
        proxy.socket = tls.wrap_socket(proxy.socket, server_side=True)
        Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()
