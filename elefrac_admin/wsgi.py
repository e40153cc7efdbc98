from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

# Models can be imported only once the application has loaded.
from elefrac_admin.shared_key import adopt_shared_key  # noqa: E402

adopt_shared_key()
