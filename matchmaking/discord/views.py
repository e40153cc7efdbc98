from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.csrf import csrf_exempt
from pydantic import ValidationError

from elefrac_admin.web.lanes import QUEUED
from elefrac_admin.web.pages import Action, FormPage
from matchmaking.discord import answering, connecting
from matchmaking.discord.forms import ConnectForm
from matchmaking.discord.interactions import Sent, is_signed
from matchmaking.models import DiscordApp, Guild, Queue


@csrf_exempt
@login_not_required
def interactions(request: HttpRequest) -> HttpResponse:
    """Discord's signature takes the place of a login."""
    app = DiscordApp.objects.first()
    if app is None:
        raise Http404
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    signature, timestamp = (
        request.headers.get(f"X-Signature-{part}", "") for part in ("Ed25519", "Timestamp")
    )
    if not is_signed(app.verify_key, signature, timestamp, request.body):
        return HttpResponse("The signature is wrong, or too old.", "text/plain", status=401)
    try:
        sent = Sent.model_validate_json(request.body)
    except ValidationError:
        return HttpResponse("This is not an interaction.", "text/plain", status=400)
    return JsonResponse(answering.answer(sent, request.META.get(QUEUED, 0)))


class SetUp(FormPage):
    template_name = "discord/set_up.html"
    form_class = ConnectForm

    def get_initial(self) -> dict[str, Any]:
        app, guild = DiscordApp.objects.first(), Guild.objects.first()
        return {
            "site_url": app.site_url if app else f"https://{self.request.get_host()}",
            "guild_id": guild and guild.guild_id,
        }

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        app = DiscordApp.objects.first()
        guilds = list(Guild.objects.order_by("pk"))
        queues = Queue.objects.filter(is_closed=False)
        return super().get_context_data(
            has_token=bool(settings.DISCORD_TOKEN),
            app=app,
            guilds=[(guild, connecting.invitation(app, guild)) for guild in guilds] if app else [],
            queues=[(queue, Guild.name_of_channel(queue.channel_id)) for queue in queues],
            has_a_channel=any(queue.channel_id for queue in queues),
            troubles=connecting.troubles(),
            **kwargs,
        )

    def submit(self, form: ConnectForm) -> HttpResponse:
        connecting.connect(self.actor, form.cleaned_data["site_url"], [form.cleaned_data["guild_id"]])
        messages.success(self.request, "Discord is connected.")
        return redirect("discord:set-up")


class CheckAgain(Action):
    fallback = "discord:set-up"

    def perform(self) -> HttpResponse:
        if app := DiscordApp.objects.first():
            connecting.look_again(app)
            messages.success(self.request, "Any messages that have been waiting are being sent.")
        return redirect(self.fallback)


class ChangeGuild(Action):
    fallback = "discord:set-up"

    def perform(self) -> HttpResponse:
        guild = get_object_or_404(Guild, pk=self.kwargs["pk"])
        if "stop" in self.request.POST:
            connecting.stop_serving(self.actor, guild)
        else:
            connecting.set_trustee_role(self.actor, guild, self.request.POST.get("role", ""))
        messages.success(self.request, "That is saved.")
        return redirect(self.fallback)
