"""Everything that an operator can set is an environment variable; docs/operations.md lists them."""

import os
import ssl
from datetime import timedelta
from pathlib import Path
from typing import Any

import environ
from celery.schedules import crontab
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_dir

from elefrac_admin.private_files import make_new_files_private
from elefrac_admin.secret_key import stored_secret_key

env = environ.Env()


def _text(name: str) -> str:
    """django-environ would take a value that starts with `$`, as a key may, for another variable's name."""
    return os.environ.get(name, "")


def _whole_number(name: str, default: int) -> int:
    text = _text(name) or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise ImproperlyConfigured(f"{name} is {text!r}, and must be a whole number above 0.")
    return int(text)


PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

make_new_files_private()
DEMO = env.bool("ELEFRAC_DEMO", default=False)
DATA_DIR = Path(_text("ELEFRAC_DATA_DIR") or user_data_dir("elefrac-admin", appauthor=False))
DATA_DIR = DATA_DIR.expanduser().resolve() / ("demo" if DEMO else "")
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY_IS_GIVEN = bool(_text("ELEFRAC_SECRET_KEY"))
SECRET_KEY = _text("ELEFRAC_SECRET_KEY") or stored_secret_key(DATA_DIR)
DEBUG = env.bool("ELEFRAC_DEBUG", default=False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_text("ELEFRAC_ALLOWED_HOSTS").replace(",", " ").split()]

# A feature may import those before it, and none after it. pyproject.toml has `lint-imports` hold that order.
FEATURES = [
    "elefrac_admin.staff",
    "elefrac_admin.audit",
    "elefrac_admin.jobs",
    "elefrac_admin.backups",
    "ratings.ledger",
    "ratings.modes",
    "ratings.players",
    "ratings.kills",
    "ratings.matches",
    "ratings.events",
    "matchmaking.servers",
    "matchmaking.outbox",
    "matchmaking.lobbies",
    "matchmaking.sources",
    "matchmaking.results",
    "matchmaking.waves",
    "matchmaking.queues",
    "matchmaking.play",
    "matchmaking.reviews",
    "matchmaking.inbox",
    "matchmaking.alerts",
    "matchmaking.imports",
    "matchmaking.erasure",
    "matchmaking.corrections",
    "matchmaking.cases",
    "matchmaking.discord",
    "matchmaking.leads",
    "matchmaking.lab",
    "matchmaking.backend",
    "matchmaking.health",
    "matchmaking.profiles",
    "matchmaking.overview",
    "matchmaking.demo",
]
# A restore calls each with the alias of its scratch copy of the backup, while the site is still as it was.
# They withdraw there what the site has withdrawn, and return notes. Erased names go first, so that no
# later step reads or reports one.
RESTORE_STEPS = [
    "matchmaking.erasure.restoring.carry_erasures_into",
    "elefrac_admin.staff.restoring.carry_logins_into",
    "matchmaking.servers.api_keys.carry_revocations_into",
]
# `check_site` calls each once the database is known to be usable. They return their findings.
SITE_CHECKS = ["matchmaking.alerts.webhook.check_the_webhook", "matchmaking.discord.connecting.check_discord"]
# These must be answered within seconds, so they never queue behind writes that wait for the database.
URGENT_PATHS = ["/discord/interactions"]

INSTALLED_APPS = [
    "elefrac_admin",
    "elefrac_admin.web",
    # These two hold their features' models.
    "ratings",
    "matchmaking",
    *FEATURES,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_filters",
    "django_htmx",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "ninja",
    # django_tables2 is left out. We use none of its templates, and it would slow every command's start.
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "elefrac_admin.web.static_files.static_files_middleware",
    "csp.middleware.CSPMiddleware",
    "elefrac_admin.web.once.once_middleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "elefrac_admin.web.text_direction.text_direction_middleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "elefrac_admin.staff.middleware.StaffOnlyMiddleware",
    "elefrac_admin.staff.middleware.time_zone_middleware",
    "elefrac_admin.staff.middleware.known_browser_middleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "elefrac_admin.urls"
WSGI_APPLICATION = "elefrac_admin.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["elefrac_admin.web.templatetags.widgets", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "elefrac_admin.web.navigation.site_context",
            ],
        },
    }
]

# Storage

DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "elefrac.sqlite3",
        # Readers never wait, and writers queue at BEGIN instead of failing half-way. The cache may grow
        # to 200 MB, which holds the indexes that a long import fills in no order.
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-200000; "
            "PRAGMA journal_size_limit=100000000",
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,  # while connecting
        },
    }
}
# A machine that loses power closes no connection. With these, each end drops the other after about a minute,
# and PostgreSQL frees its locks. The usual default is over two hours.
POSTGRESQL_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
match _text("DATABASE_URL").partition("://")[0]:
    case "postgres" | "postgresql":
        DATABASES["default"] = env.db_url("DATABASE_URL", engine="elefrac_admin.db.postgresql")
        DATABASES["default"]["OPTIONS"] = POSTGRESQL_KEEPALIVES | DATABASES["default"].get("OPTIONS", {})
    case "sqlite":  # another file, which needs the same options
        DATABASES["default"]["NAME"] = env.db_url("DATABASE_URL")["NAME"]
    case other if other:
        raise ImproperlyConfigured("DATABASE_URL must be of the form postgres://user:password@host/name.")
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
# How long a request waits for a lock, or for a silent server. Jobs and commands wait for as long as it takes.
REQUEST_WAIT_SECONDS = 5.0
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BACKUP_DIR = Path(_text("ELEFRAC_BACKUP_DIR") or DATA_DIR / "backups").expanduser()
BACKUPS_KEPT = 7
FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "elefrac_admin.web.upload_handler.NamelessFileHandler",
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
STORAGES = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "elefrac_admin.web.static_files.HashedNames"},
}

# Staff access

AUTH_USER_MODEL = "staff.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword"]
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
# Cookies ignore ports, so the demo would otherwise log staff out of a real site on the same machine.
SESSION_COOKIE_NAME = "elefrac_demo_session" if DEMO else "sessionid"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "staff/locked.html"
# By account and known browser, not by address: behind a proxy, everyone has the same one.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_USERNAME_CALLABLE = "elefrac_admin.staff.login_attempts.name_to_count"
SILENCED_SYSTEM_CHECKS = ["axes.W006"]

OTP_TOTP_ISSUER = "Elemental Fracture demo" if DEMO else "Elemental Fracture"
OTP_TOTP_SYNC = False  # following a phone's wrong clock would lock its owner out once the clock is set right

# Facing the internet

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "object-src": [NONE],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its charts inline
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

HTTPS = env.bool("ELEFRAC_HTTPS", default=False)
# Django cannot tell who sent X-Forwarded-Proto, so web/server.py has waitress read it, from here alone.
TRUSTED_PROXY = _text("ELEFRAC_TRUSTED_PROXY") or "127.0.0.1"
if HTTPS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # a proxy or supervisor asks each process directly
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # Django advises covering subdomains and preloading. Both bind other sites, and are hard to take back.
    SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]
    CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in ALLOWED_HOSTS]

MAX_BODY_BYTES = 1 << 20  # of any request but an upload
DATA_UPLOAD_MAX_NUMBER_FIELDS = 8000  # the forms that edit a scoreboard have a row for each player
API_CALLS_PER_MINUTE = _whole_number("ELEFRAC_API_CALLS_PER_MINUTE", 600)
API_BURST = _whole_number("ELEFRAC_API_BURST", 20_000)

# Jobs

EMBEDDED_WORKER = not _text("CELERY_BROKER_URL")
CELERY_BROKER_URL = "memory://localhost/" if EMBEDDED_WORKER else _text("CELERY_BROKER_URL")
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"polling_interval": 0.1}
    if EMBEDDED_WORKER
    else {"socket_connect_timeout": 2, "socket_timeout": 3, "max_retries": 0}
)
if CELERY_BROKER_URL.lower().startswith("rediss://"):  # Celery would accept any certificate
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the job's row is the queue; a sweep sends it again
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_DISABLE_PREFETCH = not EMBEDDED_WORKER  # a busy worker leaves messages to the free ones
CELERY_BEAT_SCHEDULER = "elefrac_admin.jobs.schedule:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "nightly": {"task": "jobs.start_nightly", "schedule": crontab(hour="0", minute="10")},
    "sweep": {"task": "jobs.sweep", "schedule": timedelta(minutes=1)},
}

WEBHOOK_URL = _text("ELEFRAC_WEBHOOK_URL")
DISCORD_TOKEN = _text("ELEFRAC_DISCORD_TOKEN").strip()
DISCORD_API = (_text("ELEFRAC_DISCORD_API") or "https://discord.com/api/v10").rstrip("/")

# Presentation

TIME_ZONE = "UTC"
USE_I18N = False
DATE_FORMAT = SHORT_DATE_FORMAT = "j M Y"
DATETIME_FORMAT = SHORT_DATETIME_FORMAT = "j M Y, H:i"
FILTERS_EMPTY_CHOICE_LABEL = "Any"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "elefrac_admin.logs.EntryFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
