import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

SECRET = "s3cret-token"


@contextmanager
def local_webhook():
    """A stand-in for Discord. It keeps every message that is posted, and also those that it took."""

    class Webhook(BaseHTTPRequestHandler):
        messages, taken, status, retry_after = [], [], 204, None

        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = 400 if len(message["content"]) > 2000 else self.status
            self.messages.append(message)
            if status < 300:
                self.taken.append(message["content"])
            self.send_response(status, f"About {self.path}")
            self.send_header("Location", f"{self.path}/moved")
            if self.retry_after:
                self.send_header("Retry-After", self.retry_after)
            self.end_headers()

        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Webhook) as listener:
        Thread(target=listener.serve_forever, args=[0.01]).start()
        Webhook.address = f"http://127.0.0.1:{listener.server_port}/hook/{SECRET}"
        try:
            yield Webhook
        finally:
            listener.shutdown()
