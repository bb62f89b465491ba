from django.apps import AppConfig


class StudioConfig(AppConfig):
    name = "jawabu.web.studio"

    def ready(self) -> None:
        from jawabu.web.accounts.invitations import invitation_accepted
        from jawabu.web.studio.members import take_up_offer

        invitation_accepted.connect(take_up_offer)
